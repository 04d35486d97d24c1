package main

import (
	"context"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/flottdb/flott/internal/launch/localcluster"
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

// startBare returns a bare HTTP server that answers, and must be stopped.
func startBare(ctx context.Context, dir string) (*localcluster.Daemon, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	ports, err := freePorts(1)
	if err != nil {
		return nil, err
	}
	return startServer(ctx, dir, loopback+ports[0], []string{self, "bare", ports[0]})
}
