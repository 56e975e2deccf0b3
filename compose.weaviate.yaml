# Weaviate alone, for a Footnote that runs outside Docker. See docs/index.md.
name: footnote-weaviate

services:
  weaviate:
    image: cr.weaviate.io/semitechnologies/weaviate:1.39.0
    restart: unless-stopped
    # It holds the words of internal documents and asks for no key, so only this machine reaches it.
    ports:
      - "127.0.0.1:8080:8080"
      - "127.0.0.1:50051:50051"
    volumes:
      - weaviate:/var/lib/weaviate
    environment:
      PERSISTENCE_DATA_PATH: /var/lib/weaviate
      CLUSTER_HOSTNAME: node1
      AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED: "true"
      AUTOSCHEMA_ENABLED: "false"
      API_BASED_MODULES_DISABLED: "true"
      DEFAULT_VECTORIZER_MODULE: none
      DISABLE_TELEMETRY: "true"
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:8080/v1/.well-known/ready"]
      interval: 10s
      start_period: 30s

volumes:
  weaviate:
