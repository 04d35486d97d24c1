package client

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/sql/syntax"
)

const maxTokenBytes = 8 << 10

// Access is what a client needs for a secured cluster. The zero value suits one without tokens or TLS.
type Access struct {
	// Token is the bearer token. TokenFile names a file that holds it instead, and is read again when the cluster refuses it.
	Token, TokenFile string
	// TLS is used for https addresses, and makes https those without a scheme. Nil trusts the system's authorities.
	TLS *tls.Config
}

// AccessOf returns the access that the client's keys describe.
func AccessOf(cfg *config.Config) (Access, error) {
	access := Access{Token: config.ClientToken.Get(cfg), TokenFile: config.ClientTokenFile.Get(cfg)}
	path := config.ClientCAFile.Get(cfg)
	if path == "" {
		return access, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return Access{}, fmt.Errorf("%s: %w", config.ClientCAFile.Name(), err)
	}
	access.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
	if !access.TLS.RootCAs.AppendCertsFromPEM(text) {
		return Access{}, fmt.Errorf("%s: %s holds no PEM certificate", config.ClientCAFile.Name(), path)
	}
	return access, nil
}

// authorization returns the header's value, which is empty if there is no token.
func (a Access) authorization() (string, error) {
	token := a.Token
	switch {
	case a.TokenFile != "" && token != "":
		return "", fmt.Errorf("both %s and %s are set; set only one", config.ClientToken.Name(), config.ClientTokenFile.Name())
	case a.TokenFile != "":
		var err error
		if token, err = readToken(a.TokenFile); err != nil {
			return "", fmt.Errorf("%s: %w", config.ClientTokenFile.Name(), err)
		}
	case token == "":
		return "", nil
	case !isToken(token):
		return "", errors.New("the token is too long, or has a space or another character that no token has")
	}
	return "Bearer " + token, nil
}

func readToken(path string) (string, error) {
	file, err := os.Open(path)
	if failure, ok := errors.AsType[*os.PathError](err); ok && !strings.ContainsAny(path, "/.") {
		// What looks like no path may be the token itself, under the wrong key.
		return "", fmt.Errorf("cannot open the file: %w", failure.Err)
	} else if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, 2*maxTokenBytes))
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff"))
	if !isToken(token) {
		return "", fmt.Errorf("%s must hold one token and nothing else, not even its name or role", path)
	}
	return token, nil
}

func isToken(text string) bool {
	return text != "" && len(text) <= maxTokenBytes && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

// renewToken reports whether the token's file holds another token than the one that was refused, and takes that one.
func (c *Client) renewToken(refused string) bool {
	// A pipe cannot be read twice.
	if info, err := os.Stat(c.access.TokenFile); err != nil || !info.Mode().IsRegular() {
		return false
	}
	renewed, err := c.access.authorization()
	if err != nil || renewed == refused {
		return false
	}
	c.authorization.Store(&renewed)
	return true
}

// unauthorized explains a 401 in the client's terms.
func (a Access) unauthorized(address string) string {
	const advice = "ask the cluster's operator for a current one"
	switch {
	case a.TokenFile != "":
		return fmt.Sprintf("the JobManager at %s does not accept the token in %s; %s", address, a.TokenFile, advice)
	case a.Token != "":
		return fmt.Sprintf("the JobManager at %s does not accept the token; %s", address, advice)
	}
	return fmt.Sprintf("the JobManager at %s needs a token; set %s or %s (for the client program, FLOTT_CLIENT_TOKEN)",
		address, config.ClientTokenFile.Name(), config.ClientToken.Name())
}

// checkNoAccessKey refuses SET of a key that says how to connect. It would have no effect, and would put a token into
// the session, which travels with each statement and is listed. The statement need not parse, since that error would quote it.
func checkNoAccessKey(sql string) error {
	for _, key := range config.AccessKeys() {
		if !strings.Contains(sql, key) {
			continue
		}
		if words := syntax.Lexemes(sql); len(words) > 0 && strings.EqualFold(words[0].Text, "SET") {
			return config.CheckSettable(key)
		}
	}
	return nil
}
