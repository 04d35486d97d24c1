package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"
)

const lsofTimeout = 10 * time.Second

// oneLsof keeps a flood of connections from becoming one of processes.
var oneLsof sync.Mutex

// socketUserByLsof is socketUser for a system that offers nothing faster. Unless root runs it, it finds only its own user's sockets.
func socketUserByLsof(program string, local, remote netip.AddrPort) (int, error) {
	oneLsof.Lock()
	defer oneLsof.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), lsofTimeout)
	defer cancel()
	// It also exits with 1 when it finds nothing.
	out, err := exec.CommandContext(ctx, program, "-nPw", "-Fun", fmt.Sprintf("-iTCP:%d", local.Port())).Output()
	if err != nil && !errors.As(err, new(*exec.ExitError)) {
		return -1, err
	}
	uid := ""
	for line := range strings.SplitSeq(string(out), "\n") {
		if user, ok := strings.CutPrefix(line, "u"); ok {
			uid = user
		} else if line == "n"+local.String()+"->"+remote.String() {
			return strconv.Atoi(uid)
		}
	}
	return -1, cmp.Or(ctx.Err(), errors.New("no program of the daemon's user holds its other end"))
}
