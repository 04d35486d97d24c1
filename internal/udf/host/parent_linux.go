package host

import "syscall"

// executable names the running binary even after its file has been replaced.
func executable() (string, error) { return "/proc/self/exe", nil }

// A child has its own process group, so that an interrupt from the terminal reaches only the parent.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// watchParent has nothing to do, since the kernel kills the child.
func watchParent() {}
