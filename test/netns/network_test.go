//go:build netns && linux

package netns

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// network is hosts on one bridge. The bridge has a namespace of its own, so the machine's network is not touched,
// and no host has a route beyond it.
type network struct {
	t *testing.T
	// name is that of the bridge's namespace, and begins those of the hosts.
	name  string
	hosts int
}

// host is a network namespace with one address.
type host struct {
	network                  *network
	namespace, address, port string
}

func newNetwork(t *testing.T) *network {
	n := &network{t: t, name: "flott-" + strings.ToLower(rand.Text()[:8])}
	n.addNamespace(n.name)
	n.ip("-n", n.name, "link", "add", "name", "bridge0", "up", "type", "bridge")
	return n
}

func (n *network) ip(args ...string) {
	n.t.Helper()
	if output, err := exec.Command("ip", args...).CombinedOutput(); err != nil {
		n.t.Fatalf("ip %s: %v: %s(this test needs root and iproute2)", strings.Join(args, " "), err, output)
	}
}

func (n *network) addNamespace(name string) {
	n.ip("netns", "add", name)
	n.t.Cleanup(func() { n.ip("netns", "delete", name) })
}

func (n *network) addHost(name string) *host {
	n.hosts++
	h := &host{network: n, namespace: n.name + "-" + name, address: fmt.Sprint("10.77.0.", n.hosts), port: fmt.Sprint("port", n.hosts)}
	n.addNamespace(h.namespace)
	n.ip("-n", n.name, "link", "add", "name", h.port, "master", "bridge0", "up", "type", "veth", "peer", "name", "eth0", "netns", h.namespace)
	n.ip("-n", h.namespace, "address", "add", h.address+"/24", "dev", "eth0")
	n.ip("-n", h.namespace, "link", "set", "eth0", "up")
	n.ip("-n", h.namespace, "link", "set", "lo", "up")
	return h
}

// unplug drops the host's packets without a word to either end, until plug.
func (h *host) unplug() { h.network.ip("-n", h.network.name, "link", "set", h.port, "nomaster") }

func (h *host) plug() { h.network.ip("-n", h.network.name, "link", "set", h.port, "master", "bridge0") }

// command returns a command line that runs on the host.
func (h *host) command(args ...string) []string {
	return append([]string{"ip", "netns", "exec", h.namespace}, args...)
}

// dial connects from the host. A socket stays in the namespace of the thread that made it.
func (h *host) dial(ctx context.Context, protocol, address string) (net.Conn, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	home, err := os.Open("/proc/thread-self/ns/net")
	if err != nil {
		return nil, err
	}
	defer home.Close()
	away, err := os.Open("/run/netns/" + h.namespace)
	if err != nil {
		return nil, err
	}
	defer away.Close()
	if err := unix.Setns(int(away.Fd()), unix.CLONE_NEWNET); err != nil {
		return nil, err
	}
	defer func() {
		if err := unix.Setns(int(home.Fd()), unix.CLONE_NEWNET); err != nil {
			panic(err)
		}
	}()
	return (&net.Dialer{}).DialContext(ctx, protocol, address)
}
