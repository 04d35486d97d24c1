package config

import (
	"net"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// The values of HAType.
const (
	HANone = "none"
	HAEtcd = "etcd"
)

// Keys of high availability.
var (
	HAType = register(enumKind(HANone, HAEtcd), spec{
		name: "high-availability.type", scope: ScopeCluster, fallback: HANone,
		description: "With `etcd`, several JobManagers [elect a leader](high-availability.md), which TaskManagers find there.",
	})
	HAStorageDir = register(stringKind(), spec{
		name: "high-availability.storageDir", scope: ScopeCluster,
		description: "A directory or S3 prefix that every JobManager can reach. It holds the catalog, the bundles and the plans that etcd points to.",
	})
	HAStorageTakeOver = register(stringKind(), spec{
		name: "high-availability.storage-take-over", scope: ScopeCluster,
		description: "The identity of a storage directory that this cluster may take over, [after its etcd was replaced](stores.md#if-etcd-loses-its-data).",
	})
	EtcdEndpoints = register(endpointsKind(), spec{
		name: "high-availability.etcd.endpoints", scope: ScopeCluster,
		description: "The client URLs of etcd's members.",
	})
	EtcdPrefix = register(stringKind(), spec{
		name: "high-availability.etcd.prefix", scope: ScopeCluster, fallback: "/flott",
		description: "The cluster's keys in etcd lie under this prefix, followed by `high-availability.cluster-id`.",
	})
	EtcdLeaseTTL = register(durationKind(time.Second), spec{
		name: "high-availability.etcd.lease-ttl", scope: ScopeCluster, fallback: "8s",
		description: "How long a leader that does not reach etcd stays the leader. It is rounded up to whole seconds.",
	})
	EtcdQuota = register(sizeKind(), spec{
		name: "high-availability.etcd.quota", scope: ScopeCluster, fallback: "2gb",
		description: "etcd's `--quota-backend-bytes`, for [the warning that it fills up](high-availability.md#etcds-space). It is used only if etcd does not report its own.",
	})
	EtcdCAFile = register(stringKind(), spec{
		name: "high-availability.etcd.tls.ca-file", scope: ScopeCluster,
		description: "A PEM file of the authorities that vouch for etcd. Empty means the system's.",
	})
	EtcdCertFile = register(stringKind(), spec{
		name: "high-availability.etcd.tls.cert-file", scope: ScopeCluster,
		description: "A PEM file of the certificate to show to etcd.",
	})
	EtcdKeyFile = register(stringKind(), spec{
		name: "high-availability.etcd.tls.key-file", scope: ScopeCluster,
		description: "A PEM file of that certificate's private key.",
	})
	EtcdUser = register(stringKind(), spec{
		name: "high-availability.etcd.user", scope: ScopeCluster,
		description: "The etcd user to log in as.",
	})
	EtcdPassword = register(stringKind(), spec{
		name: "high-availability.etcd.password", scope: ScopeCluster, secret: true,
		description: "That user's password.",
	})
	RestAddress = register(stringKind(), spec{
		name: "rest.address", scope: ScopeCluster,
		description: "The host at which standbys and clients reach this JobManager when it leads. Empty means `rest.bind-address`, or `jobmanager.rpc.address` if that is a wildcard.",
	})
	JobManagerBindHost = register(stringKind(), spec{
		name: "jobmanager.bind-host", scope: ScopeCluster,
		description: "The address on which the JobManager listens for TaskManagers. Empty means `jobmanager.rpc.address`.",
	})
)

func endpointsKind() kind[[]string] {
	return kind[[]string]{"a list of http://HOST:PORT, https://HOST:PORT or HOST:PORT, separated by , or ;", func(text string) ([]string, bool) {
		endpoints := strings.FieldsFunc(text, func(c rune) bool { return c == ',' || c == ';' || unicode.IsSpace(c) })
		for i := range endpoints {
			endpoints[i] = strings.TrimSuffix(endpoints[i], "/")
			address, secure := strings.CutPrefix(endpoints[i], "https://")
			if !secure {
				address = strings.TrimPrefix(address, "http://")
			}
			host, port, err := net.SplitHostPort(address)
			if number, bad := strconv.ParseUint(port, 10, 16); err != nil || bad != nil || number == 0 || host == "" || strings.ContainsAny(host, "/@") {
				return nil, false
			}
		}
		return slices.Clip(endpoints), true
	}}
}
