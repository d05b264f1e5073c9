# Each worker can use as many replicas as the topics have partitions.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vitalgate-helstm
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: helstm }
  template:
    metadata:
      labels: { app.kubernetes.io/component: helstm }
    spec:
      containers:
        - name: vitalgate
          args: [serve, helstm]
          resources:
            requests: { cpu: 250m, memory: 4Gi }
            limits: { memory: 4Gi }
---
# The predicted alerts.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vitalgate-alerts
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: alerts }
  template:
    metadata:
      labels: { app.kubernetes.io/component: alerts }
    spec:
      containers:
        - name: vitalgate
          args: [serve, mortality, potassium]
          resources:
            requests: { cpu: 250m, memory: 1Gi }
            limits: { memory: 1Gi }
---
# On its own, so that nothing that befalls the model can delay a measured alert.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vitalgate-critical-results
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: critical-results }
  template:
    metadata:
      labels: { app.kubernetes.io/component: critical-results }
    spec:
      containers:
        - name: vitalgate
          args: [serve, critical-results]
          resources:
            requests: { cpu: 250m, memory: 1Gi }
            limits: { memory: 1Gi }
---
# Each pod fetches the encoder as it starts. Where none may call out, mount a volume that holds it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vitalgate-postop
spec:
  replicas: 1
  selector:
    matchLabels: { app.kubernetes.io/component: postop }
  template:
    metadata:
      labels: { app.kubernetes.io/component: postop }
    spec:
      containers:
        - name: vitalgate
          args: [serve, postop, --encoder-cache, /encoders]
          resources:
            requests: { cpu: 250m, memory: 2Gi }
            limits: { memory: 2Gi }
          volumeMounts:
            - { name: encoders, mountPath: /encoders }
      volumes:
        - { name: encoders, emptyDir: {} }
