//go:build !linux

package localcluster

import "syscall"

// childAttributes keeps the terminal's Ctrl-C from a daemon.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
