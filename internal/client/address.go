package client

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

const (
	plainScheme  = "http://"
	secureScheme = "https://"
)

// parseAddresses returns each address as HOST:PORT, and the scheme of them all. They have only one, so that
// failing over never takes a token out of TLS.
func parseAddresses(given []string, preferTLS bool) (addresses []string, scheme string, _ error) {
	if len(given) == 0 {
		return nil, "", errors.New("no JobManager address was given")
	}
	for _, address := range given {
		address = strings.TrimSuffix(strings.TrimSpace(address), "/")
		for _, prefix := range [...]string{plainScheme, secureScheme} {
			if len(address) < len(prefix) || !strings.EqualFold(address[:len(prefix)], prefix) {
				continue
			}
			if scheme != "" && scheme != prefix {
				return nil, "", errors.New("the JobManagers' addresses mix http:// and https://")
			}
			scheme, address = prefix, address[len(prefix):]
		}
		addresses = append(addresses, address)
	}
	for i, address := range addresses {
		if strings.ContainsAny(address, "@?=") {
			// It is not quoted, since it may hold a secret.
			return nil, "", errors.New("bad JobManager address: expected HOST:PORT, with no user, password or parameters")
		}
		if scheme == secureScheme && (!strings.Contains(address, ":") || strings.HasSuffix(address, "]")) {
			addresses[i] += ":443"
		}
		host, port, err := net.SplitHostPort(addresses[i])
		if err == nil {
			_, err = strconv.ParseUint(port, 10, 16)
		}
		if err != nil || host == "" || strings.Contains(host, "/") {
			return nil, "", fmt.Errorf("bad JobManager address %q: expected HOST:PORT or https://HOST:PORT", address)
		}
	}
	if scheme == secureScheme || scheme == "" && preferTLS {
		return addresses, secureScheme, nil
	}
	return addresses, plainScheme, nil
}

// Exposure returns an address beyond loopback to which the client would send its token unencrypted, if there is one.
func (c *Client) Exposure() (address string, exposed bool) {
	at := slices.IndexFunc(c.addresses, func(address string) bool { return !isLocal(address) })
	if at < 0 || c.scheme == secureScheme || c.authorization.Load() == nil {
		return "", false
	}
	return c.addresses[at], true
}

func isLocal(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && (ip.IsLoopback() || ip.IsUnspecified())
}
