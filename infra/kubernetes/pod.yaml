# What every Deployment's pods have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      annotations: { prometheus.io/scrape: 'true', prometheus.io/port: '8080' }
    spec:
      automountServiceAccountToken: false
      # Kubernetes would set a VITALGATE_… variable for each Service, and those are read as settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: vitalgate }
          matchLabelKeys: [app.kubernetes.io/component]
      containers:
        - name: vitalgate
          image: vitalgate
          envFrom:
            - configMapRef: { name: vitalgate }
            - secretRef: { name: vitalgate-passwords, optional: true }
          ports:
            - { name: http, containerPort: 8080 }
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: files, mountPath: /etc/vitalgate, readOnly: true }
      volumes:
        - name: files
          secret: { secretName: vitalgate-files, defaultMode: 288 } # 0440
