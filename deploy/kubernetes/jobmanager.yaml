apiVersion: apps/v1
kind: Deployment
metadata:
  name: flott-jobmanager
spec:
  # Only one JobManager can have the data directory.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: &labels {app.kubernetes.io/name: flott, app.kubernetes.io/component: jobmanager}
  template:
    metadata:
      labels: *labels
    spec:
      # A Service named flott would otherwise set FLOTT_* variables, and an unknown one stops the daemon.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # This must be at least 10 s longer than cluster.shutdown.grace-period.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: bundles
          image: flott-bundles
          command: [sh, -c, cp /bundles/* /opt/flott/bundles/]
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            limits: {cpu: 500m, memory: 128Mi}
          volumeMounts:
            - {name: bundles, mountPath: /opt/flott/bundles}
      containers:
        - name: jobmanager
          image: flott
          command: [jobmanager, --config, /opt/flott/config/flott.yaml]
          env:
            - {name: FLOTT_SECURITY_TOKENS_FILE, value: /etc/flott/tokens}
          ports:
            - {name: rest, containerPort: 8081}
            - {name: flight-sql, containerPort: 32010}
            - {name: rpc, containerPort: 6123}
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          startupProbe:
            httpGet: {path: /healthz, port: rest}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: rest}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: rest}
            periodSeconds: 2
            timeoutSeconds: 2
          securityContext: *confined
          volumeMounts:
            - {name: config, mountPath: /opt/flott/config, readOnly: true}
            - {name: secrets, mountPath: /etc/flott, readOnly: true}
            - {name: bundles, mountPath: /opt/flott/bundles, readOnly: true}
            - {name: tables, mountPath: /srv/flott/tables}
            - {name: tmp, mountPath: /var/cache/flott}
            - {name: state, mountPath: /var/lib/flott}
      volumes:
        - name: config
          configMap: {name: flott}
        - name: secrets
          secret:
            secretName: flott
            defaultMode: 0440
        - name: bundles
          emptyDir: {}
        - name: tables
          persistentVolumeClaim: {claimName: flott-tables}
        - name: tmp
          emptyDir: {}
        - name: state
          persistentVolumeClaim: {claimName: flott-state}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: flott-state
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 5Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: flott
spec:
  # A JobManager that drains is not ready, and its clients must still reach it for their results. There is no other to turn to.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: flott, app.kubernetes.io/component: jobmanager}
  ports:
    - {name: rest, port: 8081, targetPort: rest}
    - {name: flight-sql, port: 32010, targetPort: flight-sql}
---
apiVersion: v1
kind: Service
metadata:
  name: flott-rpc
spec:
  # A JobManager is ready only once it has a TaskManager, so those must reach it before.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: flott, app.kubernetes.io/component: jobmanager}
  ports:
    - {name: rpc, port: 6123, targetPort: rpc}
