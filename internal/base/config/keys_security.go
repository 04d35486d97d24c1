package config

// Keys that say who may talk to the daemons.
var (
	TokensFile = register(stringKind(), spec{
		name: "security.tokens-file", scope: ScopeCluster,
		description: "A file of [bearer tokens](security.md#tokens-and-roles), one `NAME ROLE TOKEN` a line. With it, REST and Flight SQL refuse callers without one.",
	})
	TLSCertFile = register(stringKind(), spec{
		name: "security.tls.cert-file", scope: ScopeCluster,
		description: "A PEM file of the JobManager's certificate chain. With it, REST and Flight SQL speak only TLS.",
	})
	TLSKeyFile = register(stringKind(), spec{
		name: "security.tls.key-file", scope: ScopeCluster,
		description: "A PEM file of that certificate's private key.",
	})
	TLSCAFile = register(stringKind(), spec{
		name: "security.tls.ca-file", scope: ScopeCluster,
		description: "A PEM file of the authorities that vouch for the leader's certificate when a standby forwards to it. Empty means the system's.",
	})
	TLSByProxy = register(boolKind(), spec{
		name: "security.tls.terminated-by-proxy", scope: ScopeCluster, fallback: "false",
		description: "Let a JobManager take tokens beyond loopback without a certificate, because a proxy [encrypts them](security.md#tls) on the network.",
	})
	InternalSecretFile = register(stringKind(), spec{
		name: "security.internal.secret-file", scope: ScopeCluster,
		description: "A file of the [secret](security.md#between-daemons) that all daemons share. With it, their links are encrypted and refuse anyone else.",
	})
	InternalCertFile = register(stringKind(), spec{
		name: "security.internal.tls.cert-file", scope: ScopeCluster,
		description: "In place of the secret, a PEM file of the certificate that this daemon shows to the others.",
	})
	InternalKeyFile = register(stringKind(), spec{
		name: "security.internal.tls.key-file", scope: ScopeCluster,
		description: "A PEM file of that certificate's private key.",
	})
	InternalCAFile = register(stringKind(), spec{
		name: "security.internal.tls.ca-file", scope: ScopeCluster,
		description: "A PEM file of the authorities that vouch for daemons. Whoever has a certificate of theirs is trusted as one.",
	})
	AllowUnauthenticated = register(boolKind(), spec{
		name: "security.allow-unauthenticated-network-access", scope: ScopeCluster, fallback: "false",
		description: "Let a daemon listen beyond loopback without tokens or a secret, so that anyone who reaches its ports can do anything.",
	})
	AllowedPaths = register(pathsKind(), spec{
		name: "fs.allowed-paths", scope: ScopeCluster,
		description: "The directories and S3 prefixes that SQL and job graphs may [read and write](security.md#files). Required beyond loopback. Empty means any, and then a cluster without tokens serves [only its own user](security.md#other-users-of-the-machine).",
	})
	AllowedHosts = register(listKind(), spec{
		name: "rest.allowed-hosts", scope: ScopeCluster,
		description: "Further [host names](security.md#browsers) under which a cluster without tokens answers, such as that of a proxy in front of it.",
	})
)
