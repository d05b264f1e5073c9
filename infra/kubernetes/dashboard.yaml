# One replica, as each would send every notification.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vitalgate-dashboard
spec:
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: { app.kubernetes.io/component: dashboard }
  template:
    metadata:
      labels: { app.kubernetes.io/component: dashboard }
    spec:
      containers:
        - name: vitalgate
          args: [serve, dashboard]
          resources:
            requests: { cpu: 250m, memory: 2Gi }
            limits: { memory: 2Gi }
          volumeMounts:
            - { name: data, mountPath: /data }
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: vitalgate-dashboard }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: vitalgate-dashboard
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 10Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: vitalgate-dashboard
spec:
  selector: { app.kubernetes.io/component: dashboard }
  # The board must stay in reach while something is wrong, as it is what says so.
  publishNotReadyAddresses: true
  ports:
    - { name: http, port: 8080 }
