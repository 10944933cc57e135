# From the top of the checkout:  docker build --file deploy/Dockerfile --tag holdfast .

FROM python:3.11-slim

COPY requirements.txt /source/
RUN pip install --no-cache-dir --requirement /source/requirements.txt
COPY pyproject.toml README.md /source/
COPY chatapp /source/chatapp
COPY streaming /source/streaming
COPY templates /source/templates
COPY static /source/static
RUN pip install --no-cache-dir --no-deps /source \
    && useradd --system --create-home holdfast \
    && install --directory --owner holdfast --mode 700 /data /models

USER holdfast
ENV CHAT_DATA_DIR=/data HF_HOME=/models
VOLUME /data /models
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import httpx; httpx.get('http://127.0.0.1:8000/healthz', trust_env=False).raise_for_status()"]
ENTRYPOINT ["holdfast"]
CMD ["serve", "--host", "0.0.0.0"]
