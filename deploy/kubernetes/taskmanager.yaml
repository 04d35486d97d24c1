apiVersion: apps/v1
kind: Deployment
metadata:
  name: flott-taskmanager
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: &labels {app.kubernetes.io/name: flott, app.kubernetes.io/component: taskmanager}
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
        - name: taskmanager
          image: flott
          command: [taskmanager, --config, /opt/flott/config/flott.yaml]
          env:
            - name: FLOTT_TASKMANAGER_HOST
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
          ports:
            - {name: data, containerPort: 6121}
            - {name: metrics, containerPort: 9249}
          # The limits set the cores that it uses, and its managed memory, which is half of this.
          resources:
            limits: {cpu: "4", memory: 8Gi}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
          securityContext: *confined
          volumeMounts:
            - {name: config, mountPath: /opt/flott/config, readOnly: true}
            - {name: secrets, mountPath: /etc/flott, readOnly: true}
            - {name: bundles, mountPath: /opt/flott/bundles, readOnly: true}
            - {name: tables, mountPath: /srv/flott/tables}
            - {name: tmp, mountPath: /var/cache/flott}
      volumes:
        - name: config
          configMap: {name: flott}
        - name: secrets
          secret:
            secretName: flott
            defaultMode: 0440
            items: [{key: internal.secret, path: internal.secret}]
        - name: bundles
          emptyDir: {}
        - name: tables
          persistentVolumeClaim: {claimName: flott-tables}
        - name: tmp
          emptyDir: {}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: flott-taskmanager
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: flott, app.kubernetes.io/component: taskmanager}
