package config

import (
	"net/url"
	"time"
)

// Keys that say how to reach S3-compatible storage.
var (
	S3Endpoint = register(endpointKind(), spec{
		name: "s3.endpoint", scope: ScopeCluster,
		description: "The URL of the S3 service. If empty, AWS_ENDPOINT_URL_S3 or AWS_ENDPOINT_URL, or else Amazon's for the region.",
	})
	S3Region = register(stringKind(), spec{
		name: "s3.region", scope: ScopeCluster,
		description: "The region of the buckets. If empty, that in the name of an Amazon endpoint, AWS_REGION or AWS_DEFAULT_REGION, or else us-east-1 for a given endpoint.",
	})
	S3PathStyle = register(enumKind("auto", "true", "false"), spec{
		name: "s3.path.style.access", scope: ScopeCluster, fallback: "auto",
		description: "Whether the bucket goes in the URL's path instead of its host name. With auto it does, except at the large clouds.",
	})
	S3AccessKey = register(stringKind(), spec{
		name: "s3.access-key", scope: ScopeCluster, secret: true,
		description: "The access key's ID. If empty, the credentials are those in the AWS_* environment variables, or none.",
	})
	S3SecretKey = register(stringKind(), spec{
		name: "s3.secret-key", scope: ScopeCluster, secret: true,
		description: "The secret that goes with s3.access-key.",
	})
	S3SessionToken = register(stringKind(), spec{
		name: "s3.session-token", scope: ScopeCluster, secret: true,
		description: "The token that goes with s3.access-key, if that is temporary.",
	})
	S3InstanceCredentials = register(boolKind(), spec{
		name: "s3.instance-credentials.enabled", scope: ScopeCluster, fallback: "false",
		description: "Without other credentials, ask for those of the instance's, container's or pod's role.",
	})
	S3Retries = register(intKind(0, 100), spec{
		name: "s3.max-retries", scope: ScopeCluster, fallback: "6",
		description: "How often a request to S3 is repeated after a fault that may pass.",
	})
	S3ThrottlingTimeout = register(durationKind(0), spec{
		name: "s3.throttling.timeout", scope: ScopeCluster, fallback: "45s",
		description: "How long a request is repeated while S3 answers SlowDown, 503 or 429, before s3.max-retries begins to count.",
	})
	S3Timeout = register(durationKind(time.Millisecond), spec{
		name: "s3.timeout", scope: ScopeCluster, fallback: "30s",
		description: "How long a connection to S3 may be silent before its request is repeated.",
	})
)

func endpointKind() kind[string] {
	return kind[string]{"a URL such as https://host:port", func(text string) (string, bool) {
		_, ok := ParseEndpoint(text)
		return text, ok || text == ""
	}}
}

// ParseEndpoint reads an HTTP or HTTPS URL that has a host, perhaps a port, and nothing else.
func ParseEndpoint(text string) (*url.URL, bool) {
	u, err := url.Parse(text)
	return u, err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && u.User == nil &&
		(u.Path == "" || u.Path == "/") && u.RawQuery == "" && u.Fragment == ""
}
