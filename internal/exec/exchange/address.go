package exchange

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/grpc/metadata"

	"github.com/flottdb/flott/internal/data/wire"
)

// A wrongly advertised address, such as loopback, may lead to a TaskManager after all: to another one on the same port.
// That one would take the rows and ends for its own, and the run would wait for ever for those that went astray.

// addresseeHeader has the address that a link was opened to.
const addresseeHeader = "flott-addressee"

const addressAdvice = "each TaskManager needs a taskmanager.host at which the others reach it"

func addressedTo(ctx context.Context, address string) context.Context {
	return metadata.AppendToOutgoingContext(ctx, addresseeHeader, address)
}

func (n *Node) checkAddressee(ctx context.Context) error {
	meant := metadata.ValueFromIncomingContext(ctx, addresseeHeader)
	if n.Address == "" || slices.Contains(meant, n.Address) {
		return nil
	}
	return fmt.Errorf("that address leads to the TaskManager that advertises %s; %s", n.Address, addressAdvice)
}

func checkDistinct(peers []string) error {
	for i, address := range peers {
		if slices.Contains(peers[:i], address) {
			return &LinkError{Address: address, Cause: errors.New("two TaskManagers advertise that address; " + addressAdvice)}
		}
	}
	return nil
}

// explainDial adds a likely cause to the failure of a link that never reached its peer.
func explainDial(err error) error {
	if errors.Is(err, wire.ErrUnreachable) {
		return fmt.Errorf("%w; if it is running, check its taskmanager.host", err)
	}
	return err
}
