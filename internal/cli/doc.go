// Package cli is the client program: its commands and its interactive shell.
// It may import every other folder, and the public packages.
package cli
