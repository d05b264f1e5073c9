# Vitalgate on a Kafka and a Redis that you already run. docs/deploy.md says what to set.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [ingest.yaml, workers.yaml, dashboard.yaml]
labels:
  - pairs: { app.kubernetes.io/name: vitalgate }
    includeSelectors: true
patches:
  - path: pod.yaml
    target: { kind: Deployment }
images:
  - { name: vitalgate, newName: registry.example.org/vitalgate, newTag: 0.3.0 }
configMapGenerator:
  - name: vitalgate
    literals:
      - VITALGATE_KAFKA=kafka:9092
      - VITALGATE_REDIS=redis://redis:6379
      - VITALGATE_REPLICATION_FACTOR=3
      - VITALGATE_HOST=0.0.0.0
      - VITALGATE_ACCESS=/etc/vitalgate/access.json
      # Ingest does not start until the zone is your senders' own, such as Europe/Berlin,
      - VITALGATE_TIME_ZONE=Your/Zone
      # and until this names their addresses, or VITALGATE_MLLP_CLIENT_CA the authority of their certificates.
      - VITALGATE_MLLP_ALLOW=
      - VITALGATE_MLLP_PORT=2575
