// Command client runs SQL and job graphs on a Flott cluster, or on one in its own process.
package main

import (
	"os"

	"github.com/flottdb/flott/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
