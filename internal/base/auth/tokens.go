package auth

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/reload"
)

const minTokenLength = 16

var (
	errNoToken  = errors.New("this cluster needs a token; send the header Authorization: Bearer TOKEN")
	errBadToken = errors.New("the token is not one of this cluster's")
)

// callers is keyed by hash, so that the time of a look-up tells nothing about a token.
type callers map[[sha256.Size]byte]Caller

// Tokens are those of security.tokens-file.
type Tokens struct{ file *reload.Value[callers] }

// OpenTokens returns nil if no file is configured.
func OpenTokens(cfg *config.Config, log *zap.Logger) (*Tokens, error) {
	path := config.TokensFile.Get(cfg)
	if path == "" {
		return nil, nil
	}
	file, err := reload.Open(cfg, log, parseTokens, config.TokensFile)
	if err != nil {
		return nil, err
	}
	if len(*file.Get()) == 0 {
		return nil, fmt.Errorf("%s (%s) has no token; write one as NAME ROLE TOKEN", path, config.TokensFile.Name())
	}
	return &Tokens{file}, nil
}

// parseTokens quotes no field in an error, since the token may stand in any of them.
func parseTokens(contents [][]byte) (*callers, error) {
	known := callers{}
	for number, line := range reload.Lines(contents[0]) {
		fields := strings.Fields(line)
		if len(fields) != 3 || !utf8.ValidString(line) {
			return nil, fmt.Errorf("line %d: expected NAME ROLE TOKEN, in UTF-8", number)
		}
		name, role, token := fields[0], Role(fields[1]), fields[2]
		hash := sha256.Sum256([]byte(token))
		if role != RoleQuery && role != RoleAdmin {
			return nil, fmt.Errorf("line %d: the second field must be the role, %s or %s", number, RoleQuery, RoleAdmin)
		} else if len(token) < minTokenLength {
			return nil, fmt.Errorf("line %d: the token has fewer than %d characters", number, minTokenLength)
		} else if strings.ContainsFunc(token, func(c rune) bool { return c < '!' || c > '~' }) {
			return nil, fmt.Errorf("line %d: the token has a character that is not printable ASCII, which a header cannot carry", number)
		} else if _, taken := known[hash]; taken {
			return nil, fmt.Errorf("line %d: an earlier line has the same token", number)
		}
		known[hash] = Caller{Name: name, Role: role}
	}
	return &known, nil
}

// Identify is an Authenticator.
func (t *Tokens) Identify(token string) (Caller, error) {
	if token == "" {
		return Caller{}, errNoToken
	}
	caller, ok := (*t.file.Get())[sha256.Sum256([]byte(token))]
	if !ok {
		return Caller{}, errBadToken
	}
	return caller, nil
}

// Bearer returns the token in the value of an Authorization header, or "".
func Bearer(authorization string) string {
	if scheme, token, _ := strings.Cut(authorization, " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}
