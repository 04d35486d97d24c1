package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/flottdb/flott/internal/cli/display"
	"github.com/flottdb/flott/internal/udf/disk"
)

func (a *app) bundleCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "bundle", Short: "Build bundles of user functions, and manage the shared ones", Args: cobra.NoArgs,
		Example: `  client bundle build ./functions -o example.bundle
  client bundle add -m 127.0.0.1:8081 example.bundle`,
		RunE: func(*cobra.Command, []string) error {
			return usageError{errors.New("a command is needed: build, add, list or remove")}
		},
	}
	command.AddCommand(a.bundleBuildCommand(), a.bundleAddCommand(), a.bundleListCommand(), a.bundleRemoveCommand())
	return command
}

func (a *app) bundleAddCommand() *cobra.Command {
	var name string
	command := &cobra.Command{
		Use: "add FILE", Short: "Share a bundle, in place of any of the same name", Args: cobra.ExactArgs(1),
		Example: "  client bundle add -m 127.0.0.1:8081 example.bundle",
	}
	command.Flags().StringVar(&name, "name", "", "the `name` to share it under (default: the file's)")
	return a.onCluster(command, func(ctx context.Context, conn *connection, args []string) error {
		archive, err := disk.Read(args[0])
		if err != nil {
			return err
		}
		shared, err := conn.ShareBundle(ctx, cmp.Or(name, filepath.Base(args[0])), archive)
		if err != nil {
			return err
		}
		fmt.Fprintf(a.stderr, "shared %s (%.12s)\n", display.Printable(shared.Name), shared.Hash)
		return nil
	})
}

func (a *app) bundleListCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the shared bundles", Example: "  client bundle list -m 127.0.0.1:8081 --format json", Args: cobra.NoArgs}
	command.Flags().Var(&a.format, "format", "how to print the list: table or json")
	completeFlag(command, "format", oneOf("table", "json"))
	return a.onCluster(command, func(ctx context.Context, conn *connection, _ []string) error {
		if a.format == formatJSON {
			var answer json.RawMessage
			if err := conn.Get(ctx, "/v1/shared-jars", &answer); err != nil {
				return err
			}
			_, err := fmt.Fprintln(a.stdout, display.Printable(string(answer)))
			return err
		} else if a.format != formatTable {
			return usagef("bundles are listed as table or json, not as %s", a.format)
		}
		bundles, err := conn.Bundles(ctx)
		if err != nil {
			return err
		}
		t := &display.Table{Columns: []display.Column{{Name: "name"}, {Name: "hash", Whole: true}, numbers("bytes"), {Name: "added"}, {Name: "functions"}}}
		for _, b := range bundles {
			t.Add(display.Printable(b.Name), display.Printable(fmt.Sprintf("%.12s", b.Hash)), fmt.Sprint(b.Size), b.Added.Local().Format(time.DateTime), abridge(strings.Join(b.Manifest.Names(), ", ")))
		}
		_, err = fmt.Fprint(a.stdout, a.render(t))
		return err
	})
}

func (a *app) bundleRemoveCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "remove NAME", Short: "Stop sharing a bundle; running jobs keep it", Args: cobra.ExactArgs(1),
		Example: "  client bundle remove -m 127.0.0.1:8081 example.bundle",
	}
	return a.onCluster(command, func(ctx context.Context, conn *connection, args []string) error {
		if err := conn.RemoveBundle(ctx, args[0]); err != nil {
			return err
		}
		fmt.Fprintln(a.stderr, "removed", display.Printable(args[0]))
		return nil
	})
}
