# The whole system on one machine. docs/deploy.md says how to start it.
name: vitalgate

x-vitalgate: &vitalgate
  build: { context: .., dockerfile: infra/Dockerfile }
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  cap_drop: [ALL]
  depends_on: [kafka, redis]
  networks: [inner]
  environment: &settings
    VITALGATE_KAFKA: kafka:9092
    VITALGATE_REDIS: redis://redis:6379
    VITALGATE_REDIS_PASSWORD: ${REDIS_PASSWORD:?set it, for example to the output of openssl rand -hex 24}
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/readyz').then((answer) => process.exit(answer.ok ? 0 : 1))"]
    interval: 15s
    start_period: 1m

services:
  gateway:
    <<: *vitalgate
    command: [serve, ingest, dashboard]
    environment:
      <<: *settings
      VITALGATE_HOST: 0.0.0.0
      VITALGATE_ACCESS: /run/secrets/access
      VITALGATE_TIME_ZONE: ${TIME_ZONE:?set it to the zone of your senders, such as Europe/Berlin}
      # Docker passes connections to a published port on from its network's gateway.
      VITALGATE_MLLP_ALLOW: ${MLLP_ALLOW:-172.29.75.1}
    secrets: [access]
    volumes: [dashboard:/data]
    networks: [inner, outer]
    ports: ['127.0.0.1:8080:8080', '127.0.0.1:2575:2575']

  helstm:
    <<: *vitalgate
    command: [serve, helstm]

  alerts:
    <<: *vitalgate
    command: [serve, mortality, potassium]

  # On its own, so that nothing that befalls the model can delay a measured alert.
  critical-results:
    <<: *vitalgate
    command: [serve, critical-results]

  # It is on the outer network only to fetch its encoder, once.
  postop:
    <<: *vitalgate
    command: [serve, postop, --encoder-cache, /data]
    volumes: [encoders:/data]
    networks: [inner, outer]

  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    networks: [inner]
    volumes: [kafka:/var/lib/kafka/data]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: 'false'
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      # A year. With the default of a week, stages that were off for longer would forget what they had published.
      KAFKA_OFFSETS_RETENTION_MINUTES: 525600

  redis:
    image: redis:8
    restart: unless-stopped
    networks: [inner]
    volumes: [redis:/data]
    command: [redis-server, --maxmemory-policy, noeviction, --requirepass, '${REDIS_PASSWORD}']

networks:
  # Kafka has no password here, so it publishes no port and its network has no way out.
  inner: { internal: true }
  outer:
    ipam: { config: [{ subnet: 172.29.75.0/24, gateway: 172.29.75.1 }] }

volumes: { kafka: {}, redis: {}, dashboard: {}, encoders: {} }

secrets:
  access: { file: '${ACCESS_FILE:?set it to the full path of your access file}' }
