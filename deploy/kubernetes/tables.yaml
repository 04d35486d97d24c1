# Every daemon must see the same files. If the tables are on S3, drop this claim and its mounts.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: flott-tables
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 100Gi}
