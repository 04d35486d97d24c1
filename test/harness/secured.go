package harness

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/flottdb/flott/internal/client"
	"github.com/flottdb/flott/internal/cluster/transport/tlstest"
	"github.com/flottdb/flott/internal/launch/localcluster"
)

// The tokens of a secured cluster: those of ada, an admin, and of quinn and olga, who have the query role.
const (
	AdminToken      = "0123456789-of-an-admin"
	QueryToken      = "0123456789-of-a-reader"
	OtherQueryToken = "0123456789-of-another"
)

// Secured is a cluster with TLS and tokens. Its Client and its methods act as the admin, unless they are given another
// Authorization header.
type Secured struct {
	*Cluster
	// URL is https://HOST:PORT. The certificate names only 127.0.0.1.
	URL        string
	Authority  *tlstest.Authority
	TokensFile string
}

// StartSecured is Start for a secured cluster.
func StartSecured(t *testing.T, taskManagers int, defines ...string) Secured {
	t.Helper()
	s := Secured{Authority: tlstest.New(t), TokensFile: filepath.Join(t.TempDir(), "tokens")}
	tokens := "ada admin " + AdminToken + "\nquinn query " + QueryToken + "\nolga query " + OtherQueryToken + "\n"
	if err := os.WriteFile(s.TokensFile, []byte(tokens), 0o600); err != nil {
		t.Fatal(err)
	}
	cert, key := s.Authority.Issue("127.0.0.1")
	s.Cluster = start(t, localcluster.Options{
		TaskManagers: taskManagers,
		Defines: append([]string{
			"security.tokens-file=" + s.TokensFile,
			"security.tls.cert-file=" + cert, "security.tls.key-file=" + key, "security.tls.ca-file=" + s.Authority.File,
		}, defines...),
		Access: client.Access{Token: AdminToken, TLS: s.Authority.Client()},
	})
	s.URL = "https://" + s.Address
	return s
}
