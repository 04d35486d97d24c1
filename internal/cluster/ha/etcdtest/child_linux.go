package etcdtest

import "syscall"

// childAttributes ends etcd with a test that dies.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
