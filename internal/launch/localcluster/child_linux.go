package localcluster

import "syscall"

// childAttributes keeps the terminal's Ctrl-C from a daemon, and ends the daemon if its parent dies.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
