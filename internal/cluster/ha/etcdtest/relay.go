package etcdtest

import (
	"context"
	"io"
	"net"
	"sync"
)

// relay passes the connections to one address on to another, and returns what cuts them all.
// An embedded etcd waits seconds for its clients when it closes, where a killed program drops them at once.
func relay(from, to string) (cut func(), err error) {
	listener, err := net.Listen("tcp", from)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", to)
			if err != nil {
				_ = client.Close()
				continue
			}
			hangUp := func() { _, _ = client.Close(), server.Close() }
			context.AfterFunc(ctx, hangUp)
			for _, ends := range [][2]net.Conn{{client, server}, {server, client}} {
				running.Go(func() {
					defer hangUp()
					_, _ = io.Copy(ends[0], ends[1])
				})
			}
		}
	})
	return func() {
		_ = listener.Close()
		cancel()
		running.Wait()
	}, nil
}
