# The local demo. docs/deployment.md explains it.

x-eroute: &eroute
  build:
    context: .
    dockerfile: docker/Dockerfile
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  postgres:
    image: postgres:17.6-alpine
    # It has no network, and so needs no password: only eroute mounts its socket.
    network_mode: none
    environment:
      POSTGRES_USER: eroute
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes:
      - database:/var/lib/postgresql/data
      - database-socket:/var/run/postgresql
    healthcheck:
      # By TCP, because the temporary server of the first start answers on the socket too.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=eroute]
      interval: 3s
      start_period: 1m
    restart: unless-stopped

  eroute:
    <<: *eroute
    # It serves even if a translator cannot be had; the dashboards then show that one as down.
    command: [sh, -c, "eroute models pull; exec eroute serve --host 0.0.0.0"]
    environment:
      EROUTE_DATABASE_URL: postgresql://eroute@/eroute?host=/var/run/postgresql
      # Left empty, they are generated: `docker compose exec eroute eroute key admin`.
      EROUTE_ADMIN_KEY: ${EROUTE_ADMIN_KEY:-}
      EROUTE_API_KEY: ${EROUTE_API_KEY:-}
    ports: ["127.0.0.1:${EROUTE_PORT:-8000}:8000"]
    volumes:
      - ./docker/eroute.yaml:/etc/eroute/eroute.yaml:ro
      - state:/var/lib/eroute
      - models:/var/cache/eroute
      - database-socket:/var/run/postgresql
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      timeout: 5s
      # The first start downloads and converts the models.
      start_period: 1h
    stop_grace_period: 30s

  traffic:
    <<: *eroute
    command: [python, -m, eroute.demo.traffic, --url, "http://eroute:8000"]
    environment:
      EROUTE_API_KEY: ${EROUTE_API_KEY:-}
    volumes:
      # For the generated API key.
      - state:/var/lib/eroute:ro
    depends_on:
      eroute: {condition: service_healthy}

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    volumes:
      - ./docker/prometheus:/etc/prometheus:ro
      - metrics:/prometheus
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

  grafana:
    # Keep grafana-foundation-sdk, in pyproject.toml, at this minor version.
    image: grafana/grafana:11.6.14
    environment:
      # Whoever reaches the port may look. There is no account, and so no admin/admin.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/evidence.json
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    volumes:
      - ./docker/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./docker/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./docker/grafana/dashboards:/etc/grafana/dashboards:ro
    depends_on:
      prometheus: {condition: service_healthy}
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 10s
      start_period: 2m
    restart: unless-stopped

volumes:
  database:
  database-socket:
  state:
  models:
  metrics:
