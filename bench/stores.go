package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/launch/localcluster"
)

func storesCommand(bin *string) *cobra.Command {
	var span time.Duration
	var etcd string
	command := &cobra.Command{
		Use: "stores", Short: "Measure a small query with each store and each short-cut", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return reportStores(command.Context(), *bin, etcd, span)
		},
	}
	command.Flags().DurationVar(&span, "for", time.Second, "how long to measure each figure")
	command.Flags().StringVar(&etcd, "etcd", "../.tools/bin/etcd", "the etcd `program`")
	return command
}

// variant is a cluster that differs from the olap profile by some settings.
type variant struct {
	name     string
	settings []string
}

// storeVariants returns the profile itself first. Each cluster under high availability has an id of its own.
func storeVariants(dir, endpoint string) []variant {
	plans, results := config.PlanStoreType.Name()+"=", config.ResultStoreType.Name()+"="
	highlyAvailable := func(id string, settings ...string) []string {
		return append(settings, config.HAType.Name()+"=etcd", config.EtcdEndpoints.Name()+"="+endpoint,
			config.HAStorageDir.Name()+"="+filepath.Join(dir, "ha"), config.ClusterID.Name()+"="+id)
	}
	variants := []variant{
		{"`olap`: standalone and embedded stores, both short-cuts", nil},
		{"The same under high availability", highlyAvailable("memory")},
		{"Plan store `file`", []string{plans + "file"}},
		{"Plan store `etcd`", highlyAvailable("plans", plans+"etcd")},
		{"Result store `file`", []string{results + "file"}},
		{"Result store `etcd`", highlyAvailable("results", results+"etcd")},
		{"Both stores `etcd`", highlyAvailable("both", plans+"etcd", results+"etcd")},
	}
	shortCuts := func(master, slave bool) []string {
		return []string{fmt.Sprint(config.ShortCutOnMaster.Name(), "=", master), fmt.Sprint(config.ShortCutOnSlave.Name(), "=", slave)}
	}
	checkpoints := func() string {
		return fmt.Sprint(config.CheckpointDir.Name(), "=", filepath.Join(dir, "checkpoints-"), len(variants))
	}
	combinations := []variant{
		{"Both short-cuts", shortCuts(true, true)},
		{"Master short-cut only", shortCuts(true, false)},
		{"Slave short-cut only", shortCuts(false, true)},
		{"No short-cut", shortCuts(false, false)},
	}
	variants = append(variants, combinations[1:]...)
	for _, v := range combinations {
		variants = append(variants, variant{v.name + ", with a checkpoint directory", append(slices.Clip(v.settings), checkpoints())})
	}
	return append(variants, variant{
		"No short-cut, a checkpoint directory and both stores `etcd`",
		highlyAvailable("all", append(shortCuts(false, false), checkpoints(), plans+"etcd", results+"etcd")...),
	})
}

func reportStores(ctx context.Context, bin, etcd string, span time.Duration) error {
	dir, err := os.MkdirTemp("", "flott-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	server, err := startEtcd(ctx, etcd, dir)
	if err != nil {
		return fmt.Errorf("%w; run 'make tools', or name an etcd with --etcd", err)
	}
	defer server.Stop(os.Kill)
	variants := storeVariants(dir, "http://"+server.Address)
	var rivals []rival
	for _, v := range variants {
		c, err := startSmallCluster(ctx, bin, append(v.settings, "cluster.profile=olap")...)
		if err != nil {
			return fmt.Errorf("%s: %w", v.name, err)
		}
		defer c.stop()
		rivals = append(rivals, rival{1, c.query(newLiteral)})
	}
	samples, err := race(ctx, span, rivals...)
	if err != nil {
		return err
	}
	fmt.Print("| Configuration | Median, ms | Times `olap` | p99, ms |\n|---|--:|--:|--:|\n")
	for i, s := range samples {
		fmt.Printf("| %s | %.2f | %.2f | %.2f |\n", variants[i].name, s.milliseconds(50), s.milliseconds(50)/samples[0].milliseconds(50), s.milliseconds(99))
	}
	return nil
}

// startEtcd returns once an etcd of one member, with its default settings, is healthy.
func startEtcd(ctx context.Context, program, dir string) (*localcluster.Daemon, error) {
	ports, err := freePorts(2)
	if err != nil {
		return nil, err
	}
	endpoint, peer := "http://"+loopback+ports[0], "http://"+loopback+ports[1]
	return startServer(ctx, dir, loopback+ports[0], []string{
		program, "--data-dir", filepath.Join(dir, "etcd"), "--listen-client-urls", endpoint, "--advertise-client-urls", endpoint,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default=" + peer,
	})
}
