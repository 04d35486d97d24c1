//go:build !linux

package host

import (
	"os"
	"syscall"
	"time"
)

func executable() (string, error) { return os.Executable() }

// A child has its own process group, so that an interrupt from the terminal reaches only the parent.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// watchParent ends a busy child whose parent has died. An idle one sees its pipe close.
func watchParent() {
	parent := os.Getppid()
	go func() {
		for os.Getppid() == parent {
			time.Sleep(time.Second)
		}
		os.Exit(1)
	}()
}
