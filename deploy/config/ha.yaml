# One of several machines, each with a JobManager, a TaskManager or both. docs/configuration.md lists every key.
cluster.profile: olap

# The name under which the other machines reach this one. Nothing else in this file differs between machines.
jobmanager.rpc.address: this-host.example.com
taskmanager.host: this-host.example.com

# Name your etcd here. It must compact itself, as with deploy/etcd/etcd.env.
# docs/high-availability.md has the keys for its certificates and password.
high-availability.type: etcd
high-availability.etcd.endpoints: https://etcd-1.example.com:2379,https://etcd-2.example.com:2379,https://etcd-3.example.com:2379

# Mount one shared file system at /srv/flott on every machine, or name S3 prefixes here.
high-availability.storageDir: /srv/flott/cluster
fs.allowed-paths: /srv/flott/tables

# A JobManager does not start without these: a certificate for this machine's name, its key, and their authority.
security.tls.cert-file: /etc/flott/cert.pem
security.tls.key-file: /etc/flott/key.pem
security.tls.ca-file: /etc/flott/ca.pem

# Every machine needs the same secret, and every JobManager the same tokens.
security.tokens-file: /etc/flott/tokens
security.internal.secret-file: /etc/flott/internal.secret

rest.bind-address: 0.0.0.0
rest.port: 8081
flight-sql.port: 32010
jobmanager.bind-host: 0.0.0.0
jobmanager.rpc.port: 6123
taskmanager.bind-host: 0.0.0.0
taskmanager.data.port: 6121
taskmanager.metrics.port: 9249

cluster.data-dir: /var/lib/flott
cluster.bundle-dir: /opt/flott/bundles
io.tmp.dirs: /var/cache/flott
