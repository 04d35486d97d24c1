package exchange

import (
	"context"
	"errors"
	"strings"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
)

func TestWrongAddressFailsTheRun(t *testing.T) {
	for want, spoil := range map[string]func(*rig){
		"leads to the TaskManager that advertises": func(r *rig) { r.peers[0] = strings.Replace(r.peers[1], "127.0.0.1", "localhost", 1) },
		"two TaskManagers advertise":               func(r *rig) { r.peers[0] = r.peers[1] },
		"if it is running":                         func(r *rig) { r.servers[0].Stop() },
	} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t, 2, 2, 1, edgeOf(pb.Edge_GATHER))
			spoil(r)
			// Only an end travels, which fits a channel on any node.
			r.deploy(1)
			r.start(0, 1, func(p *Port) error {
				if err := p.Sink.Finish(r.ctx); err != nil {
					return err
				}
				return r.runs[1].Confirm(r.ctx)
			})
			r.tasks.Wait()
			link, ok := errors.AsType[*LinkError](context.Cause(r.ctx))
			if !ok || link.Address != r.peers[0] || !strings.Contains(link.Error(), want) || !strings.Contains(link.Error(), "taskmanager.host") {
				t.Errorf("the run ended with %v", context.Cause(r.ctx))
			}
		})
	}
}
