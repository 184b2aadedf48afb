# Two replicas on one Postgres, at 127.0.0.1:8750 and :8751. docs/server.md has the steps.
x-replica: &replica
  build: .
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    postgres: {condition: service_healthy}
  environment:
    MEMCAT_CONFIG: /etc/memcat/catalog.yaml
    MEMCAT_DATABASE_URL: postgresql://memcat@postgres/memcat
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    MEMCAT_SERVER_KEY: ${MEMCAT_SERVER_KEY:?set MEMCAT_SERVER_KEY to 32 or more random characters}
  volumes:
    # The folder, because a mounted file stops following edits once an editor replaces it.
    - ./config:/etc/memcat:ro

services:
  memcat:
    <<: *replica
    ports: ["127.0.0.1:8750:8750"]
  memcat-2:
    <<: *replica
    ports: ["127.0.0.1:8751:8750"]
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: memcat
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, memcat]
      interval: 2s
      retries: 30

volumes:
  postgres:
