# Postern and a PostgreSQL of its own, on one machine. docs/deploy.md has the commands.
name: postern

x-postern: &postern
  image: postern
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-service: &service
  <<: *postern
  restart: unless-stopped
  # Longer than shutdown_grace.
  stop_grace_period: 125s
  depends_on:
    migrate: {condition: service_completed_successfully}

x-database: &database
  POSTERN_DATABASE_URL: postgresql://postgres:${POSTGRES_PASSWORD:?run deploy/make-secrets}@postgres/postgres

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/make-secrets}
    healthcheck:
      # Over TCP, because the server that initialises the cluster answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1]
      interval: 2s
      retries: 30
    ports: ["127.0.0.1:7456:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]

  migrate:
    <<: *postern
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [postern, migrate]
    environment: *database
    depends_on:
      postgres: {condition: service_healthy}

  relay:
    <<: *service
    command: [postern-relay, --dispatcher-address=dns:///dispatcher:7452]
    environment:
      <<: *database
      POSTERN_RELAY_TOKEN: ${POSTERN_RELAY_TOKEN:?run deploy/make-secrets}
      POSTERN_RELAY_HTTP_LISTEN: 0.0.0.0:7457
    ports: ["127.0.0.1:7451:7451", "127.0.0.1:7457:7457"]

  dispatcher:
    <<: *service
    command: [postern-dispatcher]
    environment:
      <<: *database
      POSTERN_MASTER_KEY: ${POSTERN_MASTER_KEY:?run deploy/make-secrets}
      POSTERN_RELAY_TOKEN: ${POSTERN_RELAY_TOKEN:?run deploy/make-secrets}
      POSTERN_SENDER_TOKEN: ${POSTERN_SENDER_TOKEN:?run deploy/make-secrets}
    networks: [default, senders]
    ports: ["127.0.0.1:7452:7452"]

  sender:
    <<: *service
    command: [postern-sender, --dispatcher-address=dns:///dispatcher:7452, --shutdown-grace=120s]
    environment:
      POSTERN_SENDER_TOKEN: ${POSTERN_SENDER_TOKEN:?run deploy/make-secrets}
    # Off the database's network.
    networks: [senders]

  sweeper:
    <<: *service
    command: [postern-sweeper]
    environment:
      <<: *database
      POSTERN_AUDIT_SIGNING_KEY: ${POSTERN_AUDIT_SIGNING_KEY:?run deploy/make-secrets}

  admin:
    <<: *service
    command:
      - postern-admin
      - --relay-address=dns:///relay:7451
      - --dispatcher-address=dns:///dispatcher:7452
      - --console-url=http://127.0.0.1:7450
    environment:
      <<: *database
      POSTERN_AUDIT_SIGNING_KEY: ${POSTERN_AUDIT_SIGNING_KEY:?run deploy/make-secrets}
      POSTERN_MASTER_KEY: ${POSTERN_MASTER_KEY:?run deploy/make-secrets}
    ports: ["127.0.0.1:7450:7450", "127.0.0.1:7455:7455"]

networks:
  senders:

volumes:
  postgres:
