package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/udf/build"
	"github.com/flottdb/flott/internal/udf/bundle"
)

func (a *app) bundleBuildCommand() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:   "build PACKAGE -o NAME.bundle",
		Short: "Make a bundle from a Go main package, or from a .wasm file",
		Example: `  client bundle build ./functions -o example.bundle
  client bundle build functions.wasm -o example.bundle`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if output == "" {
				return usagef("-o must name the bundle to write")
			}
			cfg, err := a.loadConfig()
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			archive, err := buildBundle(ctx, args[0], config.LoaderMemory.Get(cfg))
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			store, err := fs.Local().For(output)
			if err == nil {
				err = fs.Replace(ctx, store, output, archive)
			}
			if err != nil {
				return fmt.Errorf("writing %s: %w", output, err)
			}
			fmt.Fprintf(a.stdout, "%s  %s\n", bundle.HashOf(archive), output)
			return nil
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the `FILE` to write")
	return command
}

func buildBundle(ctx context.Context, source string, memory int64) (archive []byte, err error) {
	var module []byte
	if strings.HasSuffix(source, ".wasm") {
		module, err = os.ReadFile(source)
	} else {
		module, err = build.Compile(ctx, source)
	}
	if err != nil {
		return nil, err
	}
	return build.Pack(ctx, module, memory)
}
