package transport

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/reload"
)

// Public is the TLS of the ports that clients use.
type Public struct {
	certificate *reload.Value[tls.Certificate]
	authorities *reload.Value[x509.CertPool] // nil for the system's
}

// OpenPublic returns nil if no certificate is configured.
func OpenPublic(cfg *config.Config, log *zap.Logger) (_ *Public, err error) {
	if config.TLSCertFile.Get(cfg)+config.TLSKeyFile.Get(cfg)+config.TLSCAFile.Get(cfg) == "" {
		return nil, nil
	}
	if config.TLSCertFile.Get(cfg) == "" {
		return nil, fmt.Errorf("TLS needs %s and %s", config.TLSCertFile.Name(), config.TLSKeyFile.Name())
	}
	p := &Public{}
	if p.certificate, err = reload.Open(cfg, log, parsePair, config.TLSCertFile, config.TLSKeyFile); err != nil {
		return nil, err
	}
	if config.TLSCAFile.Get(cfg) != "" {
		if p.authorities, err = reload.Open(cfg, log, parseAuthorities, config.TLSCAFile); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Server returns the configuration of a port, or nil if p is.
func (p *Public) Server() *tls.Config {
	if p == nil {
		return nil
	}
	return &tls.Config{
		MinVersion:     tls.VersionTLS12,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return p.certificate.Get(), nil },
	}
}

// Client returns the configuration for one connection to another JobManager.
func (p *Public) Client() *tls.Config {
	c := &tls.Config{MinVersion: tls.VersionTLS12}
	if p.authorities != nil {
		c.RootCAs = p.authorities.Get()
	}
	return c
}

// Expiry returns when the certificate ends.
func (p *Public) Expiry() time.Time { return p.certificate.Get().Leaf.NotAfter }

func parsePair(contents [][]byte) (*tls.Certificate, error) {
	pair, err := tls.X509KeyPair(contents[0], contents[1])
	return &pair, err
}

func parseAuthorities(contents [][]byte) (*x509.CertPool, error) {
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(contents[0]) {
		return nil, errors.New("found no PEM certificate of an authority")
	}
	return pool, nil
}
