# Takes HL7 v2, FHIR and events.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vitalgate-ingest
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: ingest }
  template:
    metadata:
      labels: { app.kubernetes.io/component: ingest }
    spec:
      containers:
        - name: vitalgate
          args: [serve, ingest]
          resources:
            requests: { cpu: 250m, memory: 1Gi }
            limits: { memory: 1Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: vitalgate-ingest
spec:
  selector: { app.kubernetes.io/component: ingest }
  ports:
    - { name: http, port: 8080 }
    - { name: mllp, port: 2575 }
