package auth

import (
	"errors"
	"fmt"
	"mime"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/base/config"
)

// A browser lets any page send requests to any address, loopback included. These checks tell such requests from those of
// programs and of the daemon's own pages.

// Hosts are the names under which a daemon answers. A page whose own name is made to resolve to the daemon's address
// is of the same origin in its browser's eyes, and only the Host header gives it away.
type Hosts []string

// OwnHosts returns the names that the configuration and the machine give to a daemon.
func OwnHosts(cfg *config.Config) Hosts {
	machine, _ := os.Hostname()
	return append(Hosts{
		"localhost", machine, config.RestAddress.Get(cfg), config.RestBindAddress.Get(cfg), config.JobManagerRPCAddress.Get(cfg),
		config.TaskManagerHost.Get(cfg), config.TaskManagerBindHost.Get(cfg),
	}, config.AllowedHosts.Get(cfg)...)
}

// Check accepts these names, those under .localhost, and any IP address. A nil Hosts accepts everything.
func (h Hosts) Check(r *http.Request) error {
	if h == nil {
		return nil
	}
	name := hostName(r.Host)
	if _, err := netip.ParseAddr(name); err == nil || name == "" || strings.HasSuffix(name, ".localhost") ||
		slices.ContainsFunc(h, func(own string) bool { return hostName(own) == name }) {
		return nil
	}
	return fmt.Errorf("this cluster does not answer to the host name %.100q; if it should, add it to %s", name, config.AllowedHosts.Name())
}

func hostName(address string) string {
	if host, _, err := net.SplitHostPort(address); err == nil {
		address = host
	}
	return strings.ToLower(strings.Trim(address, "[]."))
}

// CheckOrigin refuses what a page of another origin sends, whatever the method, since reading a result uses it up.
// Another port of the same host is another origin.
func CheckOrigin(r *http.Request) error {
	site, origin := r.Header.Get("Sec-Fetch-Site"), r.Header.Get("Origin")
	if site == "same-origin" || site == "none" && origin == "" || site == "" && origin == "" {
		return nil
	}
	// Browsers leave Sec-Fetch-Site out over plain HTTP beyond loopback.
	if u, err := url.Parse(origin); site == "" && err == nil && u.Host != "" && strings.EqualFold(u.Host, r.Host) {
		return nil
	}
	return errors.New("a page of another origin may not use this cluster")
}

// CheckContentType refuses the bodies that a page can send to another origin without asking it first, in case its browser
// names no origin. Programs may still send a form's types or none, as curl does. A form cannot put JSON into those.
func CheckContentType(r *http.Request) error {
	given := r.Header.Get("Content-Type")
	if r.Method != http.MethodPost || r.ContentLength == 0 || given == "application/json" {
		return nil
	}
	switch mediaType, _, _ := mime.ParseMediaType(given); mediaType {
	case "text/plain":
	case "", "application/x-www-form-urlencoded", "multipart/form-data":
		if r.Header.Get("Origin") != "" || !strings.HasPrefix(r.UserAgent(), "Mozilla/") || strings.Contains(r.UserAgent(), "PowerShell/") {
			return nil
		}
	default:
		return nil
	}
	return fmt.Errorf("a web page could have sent a body of type %.100q; name its real type, such as Content-Type: application/json", given)
}
