package config

import "time"

// Keys that say how bundles reach the TaskManagers.
var (
	Jars = register(listKind(), spec{
		name: "pipeline.jars", scope: ScopeJob,
		description: "Bundle files that the client sends with each job. Only the client opens these paths.",
	})
	SharableJarPatterns = register(listKind(), spec{
		name: "pipeline.sharable-jar-name-patterns", scope: ScopeJob,
		description: "Regular expressions. A file of pipeline.jars whose whole name matches one is uploaded once and shared.",
	})
	JarUploadsDisabled = register(boolKind(), spec{
		name: "pipeline.upload-user-jars-via-blobs.disabled", scope: ScopeJob, fallback: "false",
		description: "Read bundles from cluster.bundle-dir on each machine, and transfer none.",
	})
	JarSharing = register(boolKind(), spec{
		name: "cluster.user-jar-sharing.enabled", scope: ScopeCluster, fallback: "true",
		description: "If false, every file of pipeline.jars is private to its job, whatever its name.",
	})
	LoaderSharing = register(boolKind(), spec{
		name: "cluster.user-classloader-sharing.enabled", scope: ScopeCluster, fallback: "true",
		description: "Let jobs with the same bundles, all of them shared or pre-installed, use one loader.",
	})
	BundleDir = register(stringKind(), spec{
		name: "cluster.bundle-dir", scope: ScopeCluster,
		description: "The directory of this machine's pre-installed bundles.",
	})
	UploadTimeout = register(durationKind(time.Millisecond), spec{
		name: "blob.upload.timeout", scope: ScopeCluster, fallback: "2min",
		description: "How long the JobManager keeps a private bundle that no request has used.",
	})
	BlobCacheSize = register(sizeKind(), spec{
		name: "cache.blobs.max-size", scope: ScopeCluster, fallback: "512mb",
		description: "The space in io.tmp.dirs that a TaskManager may spend on shared bundles. 0 turns the cache off.",
	})
)
