package transport

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"slices"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/reload"
)

const (
	// Whoever connects sees the public key, and can try secrets against it at leisure.
	minSecretLength = 32
	// keyPurpose is part of the protocol between daemons.
	keyPurpose = "flott daemon key 1"
)

// identity is what a daemon shows to the others, and how it knows them.
type identity struct {
	own    *tls.Certificate
	verify func(chain []*x509.Certificate) error
}

// OpenInternal returns the mutual TLS between daemons, for either end of a connection, or nil if none is configured.
func OpenInternal(cfg *config.Config, log *zap.Logger) (*tls.Config, error) {
	var id *reload.Value[identity]
	var err error
	bySecret := config.InternalSecretFile.Get(cfg) != ""
	switch byAuthority := config.InternalCertFile.Get(cfg)+config.InternalKeyFile.Get(cfg)+config.InternalCAFile.Get(cfg) != ""; {
	case bySecret && byAuthority:
		return nil, fmt.Errorf("set either %s or the security.internal.tls keys, not both", config.InternalSecretFile.Name())
	case bySecret:
		id, err = reload.Open(cfg, log, identityOfSecrets, config.InternalSecretFile)
	case byAuthority:
		id, err = reload.Open(cfg, log, identityOfCertificate, config.InternalCertFile, config.InternalKeyFile, config.InternalCAFile)
	default:
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &tls.Config{
		MinVersion: tls.VersionTLS13, SessionTicketsDisabled: true, ClientAuth: tls.RequireAnyClientCert,
		GetCertificate:       func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return id.Get().own, nil },
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return id.Get().own, nil },
		// Daemons are peers at changing addresses, so a check of membership takes the place of the check of a host name.
		InsecureSkipVerify: true,
		VerifyConnection:   func(state tls.ConnectionState) error { return id.Get().verify(state.PeerCertificates) },
	}, nil
}

// Secure returns a listener that speaks TLS, unless there is no configuration.
func Secure(listener net.Listener, security *tls.Config) net.Listener {
	if security == nil {
		return listener
	}
	return tls.NewListener(listener, security)
}

// identityOfSecrets derives a key pair from each secret. The daemon proves that it has the first, and accepts any.
func identityOfSecrets(contents [][]byte) (*identity, error) {
	var keys []ed25519.PrivateKey
	for number, secret := range reload.Lines(contents[0]) {
		if len(secret) < minSecretLength {
			return nil, fmt.Errorf("line %d: the secret has fewer than %d characters; make one with: openssl rand -hex 32", number, minSecretLength)
		}
		seed, err := hkdf.Key(sha256.New, []byte(secret), nil, keyPurpose, ed25519.SeedSize)
		if err != nil {
			return nil, err
		}
		keys = append(keys, ed25519.NewKeyFromSeed(seed))
	}
	if keys == nil {
		return nil, errors.New("found no secret; make one with: openssl rand -hex 32")
	}
	// The certificate only carries the key.
	blank := &x509.Certificate{}
	certificate, err := x509.CreateCertificate(rand.Reader, blank, blank, keys[0].Public(), keys[0])
	if err != nil {
		return nil, err
	}
	return &identity{
		own: &tls.Certificate{Certificate: [][]byte{certificate}, PrivateKey: keys[0]},
		verify: func(chain []*x509.Certificate) error {
			if !slices.ContainsFunc(keys, func(key ed25519.PrivateKey) bool { return key.Public().(ed25519.PublicKey).Equal(chain[0].PublicKey) }) {
				return fmt.Errorf("the other daemon does not have the secret of %s", config.InternalSecretFile.Name())
			}
			return nil
		},
	}, nil
}

func identityOfCertificate(contents [][]byte) (*identity, error) {
	own, err := parsePair(contents)
	if err != nil {
		return nil, err
	}
	authorities, err := parseAuthorities(contents[2:])
	if err != nil {
		return nil, err
	}
	return &identity{own: own, verify: func(chain []*x509.Certificate) error {
		options := x509.VerifyOptions{Roots: authorities, Intermediates: x509.NewCertPool(), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny}}
		for _, certificate := range chain[1:] {
			options.Intermediates.AddCert(certificate)
		}
		if _, err := chain[0].Verify(options); err != nil {
			return fmt.Errorf("the other daemon's certificate does not pass %s: %w", config.InternalCAFile.Name(), err)
		}
		return nil
	}}, nil
}
