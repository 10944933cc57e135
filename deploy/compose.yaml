# Two processes on PostgreSQL and Redis, on the ports that nginx.conf expects.
# Put POSTGRES_PASSWORD (letters and digits) and your settings in deploy/.env, then:
#   docker compose --file deploy/compose.yaml up --detach

name: holdfast

x-holdfast: &holdfast
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  env_file: .env
  environment:
    DATABASE_URL: postgres://holdfast:${POSTGRES_PASSWORD:?Set it in deploy/.env}@postgres/holdfast
    REDIS_URL: redis://redis:6379/0
  # An Ollama on the host is http://host.docker.internal:11434/v1. On Linux it must
  # listen on Docker's bridge, and not only on loopback: OLLAMA_HOST=172.17.0.1
  extra_hosts: ["host.docker.internal:host-gateway"]
  volumes: [data:/data, models:/models]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }
  restart: unless-stopped
  stop_grace_period: 35s # CHAT_SHUTDOWN_SECONDS and a little more

services:
  first:
    <<: *holdfast
    ports: ["127.0.0.1:8001:8000"]

  second:
    <<: *holdfast
    ports: ["127.0.0.1:8002:8000"]

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: holdfast
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, holdfast]
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:7
    command: [redis-server, --save, ""] # it carries only hints
    restart: unless-stopped

volumes:
  data:
  models:
  postgres:
