package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/flottdb/flott/internal/base/config"
)

const (
	dialTimeout      = 5 * time.Second
	handshakeTimeout = 10 * time.Second
	// diagnosisTimeout bounds the handshake that tells whether a port wants TLS.
	diagnosisTimeout = 2 * time.Second
	// maxIdleConnections spares concurrent callers a dial for each statement.
	maxIdleConnections = 64
)

// mismatchError says that the client and a port disagree about TLS. The request had no effect, and waiting will not help.
type mismatchError struct{ error }

// newTransport returns a transport that uses no proxy. The client calls it directly, and so follows no redirect either:
// a token goes only to the addresses that were given.
func newTransport(secure *tls.Config) *http.Transport {
	dialer := &net.Dialer{Timeout: dialTimeout}
	secure = cmp.Or(secure.Clone(), &tls.Config{})
	// The caller's configuration may offer HTTP/2, which this transport does not speak.
	secure.NextProtos = nil
	return &http.Transport{
		DialContext: dialer.DialContext,
		DialTLSContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return handshake(ctx, conn, address, secure.Clone())
		},
		DisableCompression:  true,
		IdleConnTimeout:     time.Minute,
		MaxIdleConnsPerHost: maxIdleConnections,
	}
}

// handshake is not left to the transport, whose errors do not tell that no request has been sent.
func handshake(ctx context.Context, conn net.Conn, address string, secure *tls.Config) (net.Conn, error) {
	if secure.ServerName == "" {
		secure.ServerName, _, _ = net.SplitHostPort(address)
	}
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	secured := tls.Client(conn, secure)
	if err := secured.HandshakeContext(ctx); err != nil {
		_ = conn.Close()
		return nil, explainHandshake(err, address)
	}
	return secured, nil
}

func explainHandshake(err error, address string) error {
	unverified, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.As(err, new(tls.RecordHeaderError)):
		err = fmt.Errorf("%s does not speak TLS; check the port, or write http://%[1]s if the cluster has no certificate", address)
	case errors.As(err, new(x509.UnknownAuthorityError)), errors.As(err, new(x509.SystemRootsError)):
		err = fmt.Errorf("the certificate of %s is from an unknown authority; set %s to that authority's certificate", address, config.ClientCAFile.Name())
	case untrusted && errors.As(err, new(x509.HostnameError)):
		err = fmt.Errorf("the certificate of %s is for another host (%w); use a name that it lists, or have this one added", address, unverified.Err)
	case untrusted:
		err = fmt.Errorf("the certificate of %s cannot be trusted: %w", address, unverified.Err)
	case isAlert(err):
		err = fmt.Errorf("%s refused the TLS handshake: %w", address, err)
	default:
		return &net.OpError{Op: "dial", Err: fmt.Errorf("TLS handshake: %w", err)}
	}
	return mismatchError{err}
}

// isAlert reports whether the other side has ended a handshake with a message of TLS.
func isAlert(err error) bool {
	network, ok := errors.AsType[*net.OpError](err)
	return ok && network.Op == "remote error"
}

// diagnose returns err, or a better error if it came from speaking plain HTTP to a port that wants TLS.
// Such a port hangs up or answers 400, depending on the method and the size of the request, so a handshake decides.
func (c *Client) diagnose(ctx context.Context, address string, err error) error {
	if c.scheme == secureScheme || c.greeted.Load() || errors.Is(err, errFrozen) || dialFailure(err) != nil {
		return err
	}
	if !errors.As(err, new(*lostError)) && !refusedWith(err, http.StatusBadRequest) {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, diagnosisTimeout)
	defer cancel()
	// Trusting nobody ends the handshake at the certificate.
	conn, outcome := (&tls.Dialer{Config: &tls.Config{RootCAs: x509.NewCertPool()}}).DialContext(ctx, "tcp", address)
	if outcome == nil {
		_ = conn.Close()
	} else if !errors.As(outcome, new(*tls.CertificateVerificationError)) && !isAlert(outcome) {
		return err
	}
	return mismatchError{fmt.Errorf("%s speaks only TLS; write https://%[1]s", address)}
}

// dialFailure returns why no connection came about, or nil if err is of another kind.
func dialFailure(err error) error {
	if network, ok := errors.AsType[*net.OpError](err); ok && network.Op == "dial" {
		return network.Err
	}
	return nil
}
