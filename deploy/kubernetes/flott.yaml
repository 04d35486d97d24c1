# The settings of both daemons. docs/configuration.md lists every key.
cluster.profile: olap

security.internal.secret-file: /etc/flott/internal.secret
fs.allowed-paths: /srv/flott/tables

# The JobManager has no certificate here, so an ingress or a service mesh must encrypt what clients send.
# If there is neither, remove this and set security.tls.cert-file and .key-file.
security.tls.terminated-by-proxy: true

# Bundles are the files that each pod's init container has put here. None is transferred.
cluster.bundle-dir: /opt/flott/bundles
pipeline.upload-user-jars-via-blobs.disabled: true

rest.bind-address: 0.0.0.0
rest.port: 8081
flight-sql.port: 32010
jobmanager.rpc.address: flott-rpc
jobmanager.bind-host: 0.0.0.0
jobmanager.rpc.port: 6123
taskmanager.bind-host: 0.0.0.0
taskmanager.data.port: 6121
taskmanager.metrics.port: 9249

cluster.data-dir: /var/lib/flott
io.tmp.dirs: /var/cache/flott
