"""The baseline: httpx to daphne, an event for each token, no storage or markdown."""

import json
import os
from typing import Any

import httpx

client = httpx.AsyncClient(
    timeout=None, limits=httpx.Limits(max_connections=None), trust_env=False
)


async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
    question = (await receive())["body"].decode()
    body = {"messages": [{"role": "user", "content": question}], "stream": True}
    headers = [(b"content-type", b"text/event-stream")]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    url = os.environ["MODEL_URL"] + "/chat/completions"
    async with client.stream("POST", url, json=body) as response:
        async for line in response.aiter_lines():
            if line.startswith("data: {"):
                token = json.loads(line[6:])["choices"][0]["delta"]["content"]
                event = f"data: {json.dumps(token)}\n\n".encode()
                await send(
                    {"type": "http.response.body", "body": event, "more_body": True}
                )
    await send({"type": "http.response.body"})
