// Package s3 is the store for Amazon S3 and the services that are compatible with it.
package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
	"github.com/zeebo/xxh3"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/fs"
)

// Store reaches one service with one set of credentials. It is a fs.Store.
type Store struct {
	cfg       *config.Config
	transport *transport
	probes    probes
	// open ends with Close, and with it the removals that have outlived their callers.
	open  context.Context
	close context.CancelFunc

	// The first call sets the other fields.
	once   sync.Once
	client minio.Core
	err    error
	// service stands in for an inode, so that clusters with different endpoints share nothing in the process's caches.
	service uint64
	secrets []string
}

// New returns the store that a cluster's configuration describes. It does no work until it is used.
func New(cfg *config.Config) *Store {
	s := &Store{cfg: cfg, transport: newTransport(config.S3Timeout.Get(cfg), config.S3ThrottlingTimeout.Get(cfg))}
	s.open, s.close = context.WithCancel(context.Background())
	return s
}

// System returns the files that the queries of a cluster may use, S3 included. It must be closed.
func System(cfg *config.Config) *fs.System { return fs.NewSystem(cfg, New(cfg)) }

// Close hangs up the idle connections.
func (s *Store) Close() {
	s.close()
	s.transport.CloseIdleConnections()
}

func (s *Store) connect() error {
	endpoint := cmp.Or(config.S3Endpoint.Get(s.cfg), os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"))
	region := cmp.Or(config.S3Region.Get(s.cfg), os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))
	if endpoint == "" && region == "" {
		return fmt.Errorf("the cluster is not set up for S3; start it with %s for Amazon, or %s for another service",
			config.S3Region.Name(), config.S3Endpoint.Name())
	}
	// The client turns Amazon's global name into that of the region.
	u, ok := config.ParseEndpoint(cmp.Or(endpoint, "https://s3.amazonaws.com"))
	if !ok {
		return errors.New("the S3 endpoint in the environment is not a URL such as https://host:port")
	}
	named := regionOf(u.Hostname())
	if set := config.S3Region.Get(s.cfg); named != "" && set != "" && set != named {
		return fmt.Errorf("%s is %s, but the endpoint %s is in %s; remove one of them", config.S3Region.Name(), set, u.Host, named)
	}
	creds, err := s.credentials()
	if err != nil {
		return err
	}
	lookup := minio.BucketLookupAuto
	switch config.S3PathStyle.Get(s.cfg) {
	case "true":
		lookup = minio.BucketLookupPath
	case "false":
		lookup = minio.BucketLookupDNS
	}
	s.client.Client, err = minio.New(u.Host, &minio.Options{
		Creds: creds, Secure: u.Scheme == "https", Transport: s.transport, Region: cmp.Or(named, region, "us-east-1"),
		BucketLookup: lookup, MaxRetries: config.S3Retries.Get(s.cfg) + 1,
	})
	if err == nil && named != "" {
		// The client would otherwise turn any regional name into the dual-stack one.
		s.client.SetS3EnableDualstack(strings.Contains(u.Host, "dualstack"))
	}
	s.service = xxh3.HashString(u.Host)
	return err
}

var regionName = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+$`)

// regionOf returns the region in the name of one of Amazon's endpoints, or "".
func regionOf(host string) string {
	// The client knows no VPC endpoint in China, and takes the "accelerate" of s3-accelerate for a region.
	return regionName.FindString(s3utils.GetRegionFromURL(url.URL{Host: strings.TrimSuffix(strings.ToLower(host), ".cn")}))
}

func (s *Store) credentials() (*credentials.Credentials, error) {
	id, secret, token := config.S3AccessKey.Get(s.cfg), config.S3SecretKey.Get(s.cfg), config.S3SessionToken.Get(s.cfg)
	if id == "" && secret == "" {
		id, secret, token = os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"), os.Getenv("AWS_SESSION_TOKEN")
	}
	s.secrets = []string{secret, token, id}
	switch {
	case (id == "") != (secret == ""):
		return nil, fmt.Errorf("set both %s and %s (or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY), or neither",
			config.S3AccessKey.Name(), config.S3SecretKey.Name())
	case id == "" && config.S3InstanceCredentials.Get(s.cfg):
		return credentials.NewIAM(""), nil
	default:
		// Empty credentials make anonymous requests.
		return credentials.NewStaticV4(id, secret, token), nil
	}
}

// object is a place in a bucket.
type object struct{ bucket, key string }

func (o object) String() string { return "s3://" + o.bucket + "/" + o.key }

// asDirectory returns the prefix of the keys below o.
func (o object) asDirectory() object {
	if o.key != "" && !strings.HasSuffix(o.key, "/") {
		o.key += "/"
	}
	return o
}

// locate parses a path, and makes sure that there is a client.
func (s *Store) locate(path string) (object, error) {
	s.once.Do(func() { s.err = s.connect() })
	if s.err != nil {
		return object{}, fmt.Errorf("%s: %w", path, s.err)
	}
	_, rest, _ := strings.Cut(path, "://")
	bucket, key, _ := strings.Cut(rest, "/")
	return object{bucket, key}, nil
}

// call makes requests about a path without holding a core, and explains their failure.
func (s *Store) call(ctx context.Context, path string, request func(context.Context, object) error) error {
	o, err := s.locate(path)
	if err != nil {
		return err
	}
	return fs.TaskOf(ctx).Wait(ctx, func() error { return s.explain(ctx, path, request(withPatience(ctx), o)) })
}

func statusOf(err error) int { return minio.ToErrorResponse(err).StatusCode }

func isMissing(err error) bool { return minio.ToErrorResponse(err).Code == minio.NoSuchKey }

// explain names the path and the cause. It keeps only the text of the client's error, less any credential that a
// service echoes in it. That also keeps a socket's timeout from passing for the job's.
func (s *Store) explain(ctx context.Context, path string, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case isMissing(err):
		return fmt.Errorf("%s: %w", path, os.ErrNotExist)
	}
	text := err.Error()
	for _, secret := range s.secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "******")
		}
	}
	if _, refused := errors.AsType[refusedDelete](err); refused {
		return refusedDelete{fmt.Errorf("%s: S3 refused to delete %s", path, text)}
	}
	switch status := statusOf(err); status {
	case 0:
		return fmt.Errorf("%s: %s", path, text)
	case http.StatusForbidden:
		return fmt.Errorf("%s: S3 refused access; check the cluster's credentials and the bucket's policy: %s", path, text)
	default:
		return fmt.Errorf("%s: S3 answered with status %d: %s", path, status, text)
	}
}
