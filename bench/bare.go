package main

import (
	"context"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"
)

const bareAnswer = `{"rows":[],"stats":{}}`

// bareCommand is the floor for any HTTP service. Like Flott, it runs in a process apart from its clients.
func bareCommand() *cobra.Command {
	return &cobra.Command{
		Use: "bare PORT", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			server := &http.Server{Addr: loopback + args[0], ReadHeaderTimeout: time.Minute}
			server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if _, err := io.Copy(io.Discard, r.Body); err == nil {
					_, _ = io.WriteString(w, bareAnswer) // the client checks the answer
				}
			})
			context.AfterFunc(command.Context(), func() { server.Close() })
			return server.ListenAndServe()
		},
	}
}

// startBare starts a bare HTTP server that stops with the cluster, and returns its address.
func (c *cluster) startBare(ctx context.Context) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	ports, err := freePorts(1)
	if err != nil {
		return "", err
	}
	if err := c.spawn(self, "bare", ports[0]); err != nil {
		return "", err
	}
	address := loopback + ports[0]
	return address, await(ctx, "the bare HTTP server", func() error {
		_, err := c.post(ctx, address, "")
		return err
	})
}
