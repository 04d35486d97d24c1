# A JobManager and a TaskManager on one machine. docs/configuration.md lists every key.
cluster.profile: olap

# To serve other machines, set this to 0.0.0.0 and give a certificate, without which the JobManager then does not start.
rest.bind-address: 127.0.0.1
# security.tls.cert-file: /etc/flott/cert.pem
# security.tls.key-file: /etc/flott/key.pem

security.tokens-file: /etc/flott/tokens
security.internal.secret-file: /etc/flott/internal.secret
fs.allowed-paths: /srv/flott/tables

rest.port: 8081
flight-sql.port: 32010
jobmanager.rpc.port: 6123
taskmanager.data.port: 6121
taskmanager.metrics.port: 9249

cluster.data-dir: /var/lib/flott
cluster.bundle-dir: /opt/flott/bundles
io.tmp.dirs: /var/cache/flott
