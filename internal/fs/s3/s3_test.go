package s3

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/fs/s3/s3test"
)

func storeOf(t *testing.T, layers ...map[string]string) *Store {
	t.Helper()
	settings := map[string]string{}
	for _, layer := range layers {
		maps.Copy(settings, layer)
	}
	cfg, err := config.Default().With(settings)
	if err != nil {
		t.Fatal(err)
	}
	s := New(cfg)
	t.Cleanup(s.Close)
	return s
}

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func openObject(ctx context.Context, t *testing.T, s *Store, path string) fs.Reader {
	t.Helper()
	l, err := s.List(ctx, path, fs.Pruner{})
	if err != nil {
		t.Fatal(err)
	}
	r, err := s.Open(ctx, l.Files[0])
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

func checkRange(t *testing.T, r fs.Reader, data []byte, offset, length int) {
	t.Helper()
	got := make([]byte, length)
	if err := r.ReadRange(got, int64(offset)); err != nil || !bytes.Equal(got, data[offset:offset+length]) {
		t.Fatalf("%d bytes from %d are wrong: %v", length, offset, err)
	}
}

func listing(t *testing.T, s *Store, b *s3test.Bucket, location string) string {
	l, err := s.List(t.Context(), location, fs.Pruner{})
	var got []string
	for _, f := range l.Files {
		got = append(got, f.Path)
	}
	if err != nil {
		got = append(got, err.Error())
	}
	return strings.ReplaceAll(strings.Join(got, " "), b.URL+"/", "")
}

// flaky fails two requests in three, by turns with a status and in the middle of the answer.
func flaky() s3test.Fault {
	var requests atomic.Int64
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		switch turn := requests.Add(1) % 3; {
		case turn == 1:
			w.WriteHeader(http.StatusBadGateway)
		case turn == 2 && r.Method == http.MethodGet:
			s3test.BreakOff(w, r, server)
		default:
			server.ServeHTTP(w, r)
		}
	}
}

func TestCredentialsComeFromKeysThenVariablesAndAreNeverShown(t *testing.T) {
	// This service echoes who signed the request.
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		id, _, _ := strings.Cut(strings.TrimPrefix(r.Header.Get("Authorization"), "AWS4-HMAC-SHA256 Credential="), "/")
		fmt.Fprintf(w, "<Error><Code>AccessDenied</Code><Message>signed by (%s) of %d letters</Message></Error>", id, len(id))
	}))
	defer service.Close()
	for _, name := range []string{"AWS_ENDPOINT_URL", "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_SESSION_TOKEN"} {
		t.Setenv(name, "")
	}
	for _, c := range []struct {
		endpoint, variables, want string
		keys                      map[string]string
	}{
		{service.URL, "", "() of 0 letters", nil},
		{service.URL, "env", "(******) of 3 letters", nil},
		{service.URL, "env", "(******) of 4 letters", map[string]string{"s3.access-key": "mine", "s3.secret-key": "word"}},
		{service.URL, "env", "set both s3.access-key and s3.secret-key", map[string]string{"s3.access-key": "mine"}},
		{"nonsense", "", "is not a URL", nil},
	} {
		t.Setenv("AWS_ENDPOINT_URL_S3", c.endpoint)
		t.Setenv("AWS_ACCESS_KEY_ID", c.variables)
		t.Setenv("AWS_SECRET_ACCESS_KEY", c.variables)
		s := storeOf(t, c.keys)
		if _, err := s.List(t.Context(), "s3://bucket/key", fs.Pruner{}); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
		for _, entry := range s.cfg.Entries() {
			if entry.Value == "mine" || entry.Value == "word" {
				t.Errorf("%s is shown", entry.Name)
			}
		}
	}
	t.Setenv("AWS_ENDPOINT_URL_S3", "")
	if _, err := storeOf(t).locate("s3://bucket/key"); !strings.Contains(fmt.Sprint(err), "not set up for S3") {
		t.Errorf("got %v", err)
	}
}

func TestS3Listing(t *testing.T) {
	b := s3test.New(t)
	for _, key := range []string{"t/a.csv", "t/b[1].txt", "t/_SUCCESS", "t/p=a%2Fb +é/c.csv", "t/_tmp/d.csv", "t2/e.csv", "hidden/_SUCCESS"} {
		b.Put(key, []byte("1"))
	}
	b.Put("zero", nil)
	s, all := storeOf(t, b.Settings), "t/a.csv t/b[1].txt t/p=a%2Fb +é/c.csv"
	for location, want := range map[string]string{
		"t": all, "t/": all, "t/**": all, "t/a.csv": "t/a.csv", "t/b[1].txt": "t/b[1].txt", "t/_SUCCESS": "t/_SUCCESS", "hidden": "", "zero": "zero",
		"t*/*.csv": "t/a.csv t2/e.csv", "t/p=*": "t/p=a%2Fb +é/c.csv", "": all + " t2/e.csv zero",
		"t/a": "t/a: file does not exist", "t/*.json": "t/*.json: no file matches the pattern",
	} {
		if got := listing(t, s, b, b.URL+"/"+location); got != want {
			t.Errorf("%s: got %s, want %s", location, got, want)
		}
	}
	if got := listing(t, s, b, "s3a://"+b.Name+"/t2"); got != "t2/e.csv" {
		t.Errorf("got %s", got)
	}
	if got := listing(t, storeOf(t, b.Settings, map[string]string{"s3.secret-key": "wrong"}), b, b.URL+"/t"); !strings.Contains(got, "t: S3 refused access") {
		t.Errorf("got %s", got)
	}

	var pages atomic.Int64
	fail := flaky()
	b.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.URL.Query().Has("continuation-token") {
			pages.Add(1)
		}
		fail(w, s3test.WithParameter(r, "max-keys", "2"), server)
	})
	if got := listing(t, s, b, b.URL+"/t/"); got != all || pages.Load() == 0 {
		t.Errorf("got %s after %d requests for later pages", got, pages.Load())
	}
}

func TestS3ReadsAreMergedAndCharged(t *testing.T) {
	b, data := s3test.New(t), noise(12<<20)
	b.Put("f", data)
	var gets atomic.Int64
	b.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodGet {
			gets.Add(1)
		}
		server.ServeHTTP(w, r)
	})
	var held, limit, waits int64
	ctx := fs.WithTask(t.Context(), fs.Task{
		Wait: func(_ context.Context, wait func() error) error { waits++; return wait() },
		Charge: func(bytes int64) error {
			if held+bytes > limit {
				return errors.New("no memory")
			}
			held += bytes
			return nil
		},
	})
	s := storeOf(t, b.Settings)
	for _, c := range []struct {
		name             string
		announce         bool
		stride, reads    int
		limit, most, low int64
	}{
		{"near spans", true, 40 << 10, 50, heldBytes, 1, 1},
		{"far spans", true, 1 << 20, 10, heldBytes, 10, 10},
		{"consecutive reads", false, 32 << 10, 384, heldBytes, 20, 6},
		{"no memory", true, 40 << 10, 5, 0, 5, 5},
	} {
		r := openObject(ctx, t, s, b.URL+"/f")
		gets.Store(0)
		limit, waits = c.limit, 0
		var spans []fs.Span
		for i := range c.reads {
			spans = append(spans, fs.Span{Offset: int64(i * c.stride), Length: 32 << 10})
		}
		if c.announce {
			fs.Expect(r, spans)
		}
		for _, span := range spans {
			checkRange(t, r, data, int(span.Offset), int(span.Length))
		}
		r.Close()
		if n := gets.Load(); n < c.low || n > c.most || held != 0 || waits == 0 && !c.announce {
			t.Errorf("%s: %d requests, %d waits, %d bytes still charged", c.name, n, waits, held)
		}
	}

	limit = 2 * heldBytes
	r, random := openObject(ctx, t, s, b.URL+"/f"), rand.New(rand.NewPCG(1, 2))
	for i := range 100 {
		if i%10 == 5 {
			fs.Expect(r, []fs.Span{{Offset: random.Int64N(12 << 20), Length: 3 << 20}, {Offset: random.Int64N(12 << 20), Length: 1 << 20}})
		}
		checkRange(t, r, data, random.IntN(11<<20), random.IntN(1<<20))
	}
}

func TestS3ReadFaults(t *testing.T) {
	b, data := s3test.New(t), noise(3<<20)
	b.Put("f", data)
	s := storeOf(t, b.Settings, map[string]string{"s3.max-retries": "2", "s3.timeout": "1s"})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, p := openObject(ctx, t, s, b.URL+"/f"), make([]byte, 1000)

	b.Inject(flaky())
	checkRange(t, r, data, 7, 1<<20)

	var requests atomic.Int64
	b.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if requests.Add(1) == 1 {
			<-r.Context().Done()
		} else {
			server.ServeHTTP(w, r)
		}
	})
	checkRange(t, r, data, 7, 100)

	for want, fault := range map[string]s3test.Fault{
		"/f: S3 answered with status 500": func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.WriteHeader(http.StatusInternalServerError)
		},
		"/f: the answer from S3 broke off": s3test.BreakOff,
	} {
		requests.Store(0)
		b.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			requests.Add(1)
			fault(w, r, server)
		})
		if err := r.ReadRange(p, 5); !strings.Contains(fmt.Sprint(err), want) || requests.Load() != 3 {
			t.Errorf("got %v after %d requests, want %s", err, requests.Load(), want)
		}
	}

	b.Inject(nil)
	data[0]++
	b.Put("f", data)
	if err := r.ReadRange(p, 5); !strings.Contains(fmt.Sprint(err), b.URL+"/f changed") {
		t.Errorf("got %v", err)
	}

	b.Inject(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
		cancel()
		<-r.Context().Done()
	})
	if err := r.ReadRange(p, 5); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestS3Writing(t *testing.T) {
	b, ctx, data := s3test.New(t), t.Context(), noise(2*firstPartBytes+5)
	s := storeOf(t, b.Settings)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	b.Inject(flaky())
	for name, size := range map[string]int{"empty": 0, "small": 100, "large": len(data), "aborted": len(data)} {
		w, err := s.Create(ctx, b.URL+"/t/_work/"+name)
		must(err)
		_, err = w.Write(data[:size])
		must(err)
		if name != "aborted" {
			must(w.Commit())
		}
		w.Abort()
	}
	b.Inject(nil)
	for upload := range b.Client.ListIncompleteUploads(ctx, b.Name, "", true) {
		t.Errorf("left %+v", upload)
	}
	must(s.Rename(ctx, b.URL+"/t/_work/large", b.URL+"/t/p=a%2F +/large"))
	if err := s.Rename(ctx, b.URL+"/t/_work/large", b.URL+"/t/again"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	checkRange(t, openObject(ctx, t, s, b.URL+"/t"), data, 0, len(data))
	names := func(directory string) (names []string) {
		entries, err := s.Entries(ctx, b.URL+directory)
		must(err)
		for _, entry := range entries {
			names = append(names, fmt.Sprint(entry.Name, ":", entry.Directory))
		}
		return names
	}
	must(s.Remove(ctx, b.URL+"/t/_work"))
	must(s.Remove(ctx, b.URL+"/t/none"))
	if got := fmt.Sprint(names("/t"), names("/t/_work"), names("/none")); got != "[_work:true p=a%2F +:true] [empty:false small:false] []" {
		t.Errorf("got %s", got)
	}
	must(s.Remove(ctx, b.URL+"/t/_work/small"))
	if got := fmt.Sprint(names("/t/_work")); got != "[empty:false]" {
		t.Errorf("got %s", got)
	}
	must(s.RemoveAll(ctx, b.URL+"/t/_work"))
	if got := names("/t/_work"); got != nil {
		t.Errorf("got %s", got)
	}
}

func TestS3RecordsAreSwappedOnlyFromTheirLatestVersion(t *testing.T) {
	b, ctx := s3test.New(t), t.Context()
	s, path := storeOf(t, b.Settings), b.URL+"/record"
	if _, _, err := s.LoadRecord(ctx, path); !errors.Is(err, os.ErrNotExist) {
		t.Fatalf("got %v", err)
	}
	tag := ""
	for _, content := range []string{"one", "two"} {
		if err := s.SwapRecord(ctx, path, tag, []byte(content)); err != nil {
			t.Fatal(err)
		}
		if err := s.SwapRecord(ctx, path, tag, []byte("late")); !errors.Is(err, fs.ErrRecordChanged) {
			t.Fatalf("got %v", err)
		}
		data, next, err := s.LoadRecord(ctx, path)
		if tag = next; string(data) != content || err != nil {
			t.Fatalf("got %s, %v", data, err)
		}
	}
}

func TestRequestsAreSignedForTheRegionOfTheirEndpoint(t *testing.T) {
	var seen atomic.Value
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen.Store(r.Host + " " + strings.Split(r.Header.Get("Authorization"), "/")[2])
		w.WriteHeader(http.StatusNotFound)
	}))
	defer service.Close()
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", service.Listener.Addr().String())
	}
	t.Setenv("AWS_REGION", "sa-east-1")
	ask := func(host, region string) string {
		s := storeOf(t, map[string]string{"s3.endpoint": "https://" + host, "s3.region": region, "s3.access-key": "id", "s3.secret-key": "word"})
		// Whatever its host, a request goes to the server above.
		s.transport.Proxy, s.transport.DialContext, s.transport.DialTLSContext = nil, dial, dial
		if _, _, err := s.LoadRecord(t.Context(), "s3://data/key"); !errors.Is(err, os.ErrNotExist) {
			return fmt.Sprint(err)
		}
		return seen.Load().(string)
	}
	for _, c := range [][3]string{
		{"s3.eu-west-1.amazonaws.com", "eu-west-1"},
		{"s3-eu-west-1.amazonaws.com", "eu-west-1", "data.s3.eu-west-1.amazonaws.com"},
		{"s3.dualstack.ap-south-1.amazonaws.com", "ap-south-1"},
		{"s3-fips.us-gov-west-1.amazonaws.com", "us-gov-west-1"},
		{"s3-fips.dualstack.us-east-2.amazonaws.com", "us-east-2"},
		{"s3.cn-north-1.amazonaws.com.cn", "cn-north-1"},
		{"s3.dualstack.cn-northwest-1.amazonaws.com.cn", "cn-northwest-1"},
		{"bucket.vpce-1a2b-3c4d.s3.eu-north-1.vpce.amazonaws.com", "eu-north-1"},
		{"bucket.vpce-1a2b-3c4d.s3.cn-north-1.vpce.amazonaws.com.cn", "cn-north-1", "bucket.vpce-1a2b-3c4d.s3.cn-north-1.vpce.amazonaws.com.cn"},
		{"s3.amazonaws.com", "sa-east-1", "data.s3.dualstack.sa-east-1.amazonaws.com"},
		{"s3.eu-west-1.example.com", "sa-east-1", "s3.eu-west-1.example.com"},
	} {
		if got, want := ask(c[0], ""), cmp.Or(c[2], "data."+c[0])+" "+c[1]; got != want {
			t.Errorf("%s: got %s, want %s", c[0], got, want)
		}
	}
	if got := ask("s3.eu-west-1.amazonaws.com", "us-east-1"); !strings.Contains(got, "s3.region is us-east-1, but") {
		t.Errorf("got %s", got)
	}
}

func upload(ctx context.Context, s *Store, path string, data []byte) error {
	w, err := s.Create(ctx, path)
	if err != nil {
		return err
	}
	defer w.Abort()
	if _, err := w.Write(data); err != nil {
		return err
	}
	return w.Commit()
}

func TestS3UploadsCarryChecksums(t *testing.T) {
	b, ctx := s3test.New(t), t.Context()
	s := storeOf(t, b.Settings)
	var copies atomic.Int64
	b.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		switch sum := md5.Sum(body); {
		case r.Method != http.MethodPut:
		case r.Header.Get("X-Amz-Copy-Source") != "":
			// The second copy meets a service that has no checksums for copies.
			n := copies.Add(1)
			if asked := r.Header.Get("X-Amz-Checksum-Algorithm") != ""; asked != (n < 3) {
				t.Errorf("copy %d asks for a checksum: %t", n, asked)
			} else if n == 2 {
				s3test.Refuse(w, http.StatusNotImplemented, "NotImplemented")
				return
			}
		case r.Header.Get("Content-MD5") != base64.StdEncoding.EncodeToString(sum[:]):
			t.Errorf("%s has no right Content-MD5", r.URL)
		}
		server.ServeHTTP(w, r)
	})
	if err := errors.Join(
		upload(ctx, s, b.URL+"/empty", nil), upload(ctx, s, b.URL+"/small", noise(9)), upload(ctx, s, b.URL+"/large", noise(firstPartBytes+1)),
		s.SwapRecord(ctx, b.URL+"/record", "", []byte("1")), s.Rename(ctx, b.URL+"/large", b.URL+"/a"), s.Rename(ctx, b.URL+"/small", b.URL+"/b"),
	); err != nil || fmt.Sprint(b.Keys()) != "[a b empty record]" {
		t.Errorf("got %s, %v", b.Keys(), err)
	}
}

func TestS3RefusedDeletesAreErrors(t *testing.T) {
	for _, status := range []int{http.StatusForbidden, http.StatusBadRequest, http.StatusOK} {
		b, ctx := s3test.New(t), t.Context()
		s := storeOf(t, b.Settings)
		b.Put("d/a-kept", []byte("1"))
		for i := range 40 {
			b.Put(fmt.Sprint("d/b", i), []byte("1"))
		}
		b.Inject(s3test.RefuseDeletes("kept", status))
		for _, err := range []error{s.Remove(ctx, b.URL+"/d/a-kept"), s.Rename(ctx, b.URL+"/d/a-kept", b.URL+"/d/c"), s.RemoveAll(ctx, b.URL+"/d")} {
			if !errors.Is(err, os.ErrPermission) || !strings.Contains(err.Error(), "S3 refused to delete d/a-kept (AccessDenied)") {
				t.Errorf("%d: got %v", status, err)
			}
		}
		if got := fmt.Sprint(b.Keys()); got != "[d/a-kept]" {
			t.Errorf("%d: left %s", status, got)
		}
	}
}

func TestS3BucketWithObjectLockTakesWrites(t *testing.T) {
	b, ctx := s3test.New(t), t.Context()
	name, mode, days, unit := b.Name+"-locked", minio.Governance, uint(1), minio.Days
	if err := errors.Join(b.Client.MakeBucket(ctx, name, minio.MakeBucketOptions{ObjectLocking: true}),
		b.Client.SetObjectLockConfig(ctx, name, &mode, &days, &unit)); err != nil {
		t.Fatal(err)
	}
	s, url := storeOf(t, b.Settings), "s3://"+name
	err := errors.Join(upload(ctx, s, url+"/staged", noise(firstPartBytes+1)), s.Rename(ctx, url+"/staged", url+"/placed"), s.SwapRecord(ctx, url+"/record", "", []byte("1")))
	if entries, _ := s.Entries(ctx, url); err != nil || len(entries) != 2 {
		t.Errorf("got %v, %v", entries, err)
	}
}
