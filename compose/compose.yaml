# Neo4j and `reasoner serve`, for this machine alone. docs/serving.md has the whole example.
#
#   export NEO4J_PASSWORD=...     # 8 characters or more
#   export NEO4J_HEAP=8g          # optional
#   docker compose -f compose/compose.yaml up --detach --wait    # Neo4j alone
#
#   export REASONER_TOKEN=...     # what the page will ask for
#   docker compose -f compose/compose.yaml --profile serve up --detach --wait    # both
name: reasoner

services:
  neo4j:
    image: neo4j:5.26
    ports:
      - 127.0.0.1:7687:7687 # Bolt
      - 127.0.0.1:7474:7474 # Neo4j Browser
    # The image refuses a NEO4J_AUTH whose password holds "/", and logs it. So the password is set here, and
    # the image then starts as usual. To neo4j-admin, a leading "@" names a file unless it is doubled.
    command:
      - bash
      - -c
      - >-
        neo4j-admin dbms set-initial-password -- "$${PASSWORD/#@/@@}"
        && exec /startup/docker-entrypoint.sh neo4j
    environment:
      # The image would take a name that begins with NEO4J_ for a setting.
      PASSWORD: ${NEO4J_PASSWORD:?set NEO4J_PASSWORD to 8 characters or more}
      # A load that does not fit in the heap takes several transactions.
      NEO4J_server_memory_heap_max__size: ${NEO4J_HEAP:-2g}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    volumes:
      - data:/data
    healthcheck:
      # The password reaches cypher-shell through its environment, and so stays out of the process list.
      test:
        - CMD-SHELL
        - NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$$PASSWORD" cypher-shell 'RETURN 1'
      interval: 10s
      timeout: 10s
      retries: 12
      start_period: 30s
    stop_grace_period: 2m

  reasoner:
    profiles: [serve]
    build:
      context: ..
      dockerfile: compose/Dockerfile
    command: [serve, --host, 0.0.0.0, --allow-writes]
    ports:
      - 127.0.0.1:8000:8000
    environment:
      NEO4J_PASSWORD: ${NEO4J_PASSWORD}
      # Neo4j alone must start without this. The server refuses to.
      REASONER_TOKEN: ${REASONER_TOKEN:-}
    volumes:
      - home:/home/reasoner
    depends_on:
      neo4j:
        condition: service_healthy
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health', timeout=5)"]
      interval: 10s
      start_period: 2m

volumes:
  data:
  home:
