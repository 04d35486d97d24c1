# A JobManager and two TaskManagers. From the root of a checkout:
#   docker compose -f deploy/docker/compose.yaml up --build --wait
#   docker compose -f deploy/docker/compose.yaml run --rm client
name: flott

x-container: &container
  image: flott
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-daemon: &daemon
  <<: *container
  restart: unless-stopped
  # This must be at least 10 s longer than cluster.shutdown.grace-period.
  stop_grace_period: 45s
  ulimits:
    nofile: 262144
  depends_on:
    secrets: {condition: service_completed_successfully}

x-settings: &settings
  FLOTT_CLUSTER_PROFILE: olap
  FLOTT_JOBMANAGER_RPC_ADDRESS: jobmanager
  FLOTT_SECURITY_INTERNAL_SECRET_FILE: /etc/flott/internal.secret
  FLOTT_FS_ALLOWED_PATHS: /srv/flott/tables
  FLOTT_IO_TMP_DIRS: /var/cache/flott

services:
  secrets:
    <<: *container
    build: {context: ../.., dockerfile: deploy/docker/Dockerfile}
    command: [generate-secrets.sh, /etc/flott]
    network_mode: none
    volumes: ["secrets:/etc/flott"]

  jobmanager:
    <<: *daemon
    command: [jobmanager]
    environment:
      <<: *settings
      FLOTT_REST_BIND_ADDRESS: 0.0.0.0
      FLOTT_JOBMANAGER_BIND_HOST: 0.0.0.0
      FLOTT_SECURITY_TOKENS_FILE: /etc/flott/tokens
      # Tokens stay on this machine, because the ports below are published on loopback alone.
      FLOTT_SECURITY_TLS_TERMINATED_BY_PROXY: "true"
      FLOTT_CLUSTER_DATA_DIR: /var/lib/flott
    # There is no TLS here, so only this machine may connect.
    ports: ["127.0.0.1:8081:8081", "127.0.0.1:32010:32010"]
    volumes:
      - secrets:/etc/flott:ro
      - state:/var/lib/flott
      - ${TABLES:-tables}:/srv/flott/tables
      - /var/cache/flott
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8081/readyz"]
      interval: 5s
      start_period: 30s

  taskmanager:
    <<: *daemon
    command: [taskmanager]
    environment:
      <<: *settings
      FLOTT_TASKMANAGER_BIND_HOST: 0.0.0.0
      FLOTT_TASKMANAGER_DATA_PORT: "6121"
      FLOTT_TASKMANAGER_METRICS_PORT: "9249"
    deploy:
      replicas: 2
      # A TaskManager takes half of this as its managed memory.
      resources: {limits: {memory: 4g}}
    volumes:
      - secrets:/etc/flott:ro
      - ${TABLES:-tables}:/srv/flott/tables
      - /var/cache/flott
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9249/readyz"]
      interval: 5s
      start_period: 30s

  client:
    <<: *container
    profiles: [client]
    # The arguments of 'run client' go to 'client sql'.
    entrypoint:
      - sh
      - -c
      - FLOTT_CLIENT_TOKEN=$$(awk '$$1 == "admin" {print $$3}' /etc/flott/tokens) exec client sql -m jobmanager:8081 "$$@"
      - client
    environment:
      FLOTT_CLUSTER_PROFILE: olap
      FLOTT_CLIENT_HISTORY_ENABLED: "false"
    volumes: ["secrets:/etc/flott:ro"]
    tmpfs: [/tmp]

volumes:
  secrets:
  state:
  tables:
