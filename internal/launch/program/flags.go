// Package program holds what the executables share: their configuration flags, their version and a daemon's life cycle.
package program

import (
	"os"

	"github.com/spf13/pflag"

	"github.com/flottdb/flott/internal/base/config"
)

// Version names this build. The Makefile sets it through the linker.
var Version = "devel"

// The exit statuses of every program, besides 0.
const (
	ExitFailure = 1
	ExitUsage   = 2
)

// ConfigFlags are --config and -D.
type ConfigFlags struct {
	file    string
	defines []string
}

// AddTo declares the flags.
func (f *ConfigFlags) AddTo(flags *pflag.FlagSet) {
	flags.StringVar(&f.file, "config", "", "read configuration keys from a YAML `file`")
	flags.StringArrayVarP(&f.defines, "define", "D", nil, "set one configuration key, as `key=value` (repeatable)")
}

// Load applies the file, the environment and the definitions to base, which may be nil.
func (f *ConfigFlags) Load(base *config.Config) (*config.Config, error) {
	return config.Load(config.Sources{Base: base, File: f.file, Environ: os.Environ(), Defines: f.defines})
}
