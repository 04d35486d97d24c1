//go:build chaos && linux

package chaos

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const (
	diskBytes = 256 << 20
	// roomBytes is what a full disk still takes, so that a write also fails in the middle of a file.
	roomBytes = 256 << 10

	privateMountsVariable = "CHAOS_PRIVATE_MOUNTS"
)

var noMount = flag.Bool("no-mount", false, "limit the size of files in place of mounting a small disk")

// rerunWithPrivateMounts runs the test again in a mount namespace of its own, if the user may make one.
// Whatever is mounted there goes with the last process, however that ends.
func rerunWithPrivateMounts() (status int, ran bool) {
	if os.Getenv(privateMountsVariable) != "" {
		return 0, false
	}
	command := exec.Command("/proc/self/exe", os.Args[1:]...)
	command.Env, command.Stdout, command.Stderr = append(os.Environ(), privateMountsVariable+"=1"), os.Stdout, os.Stderr
	command.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL}
	if os.Geteuid() != 0 {
		command.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		command.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		command.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	if command.Start() != nil {
		return 0, false
	}
	_ = command.Wait()
	return command.ProcessState.ExitCode(), true
}

// disk is where the TaskManagers spill: a small tmpfs, or else a plain directory and a limit on the size of their files.
type disk struct {
	dir     string
	mounted bool
}

func newDisk(t *testing.T, dir string) *disk {
	d := &disk{dir: dir}
	if !*noMount && os.Getenv(privateMountsVariable) != "" {
		d.mounted = unix.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprint("size=", diskBytes)) == nil
	}
	if d.mounted {
		t.Cleanup(func() {
			if err := unix.Unmount(dir, unix.MNT_DETACH); err != nil {
				t.Error(err)
			}
		})
	}
	return d
}

func (d *disk) String() string {
	if d.mounted {
		return fmt.Sprintf("a tmpfs of %d MiB (ENOSPC)", diskBytes>>20)
	}
	return "a directory, with a limit on the size of files (EFBIG)"
}

// symptom is part of the message of a job that met the full disk.
func (d *disk) symptom() string {
	if d.mounted {
		return unix.ENOSPC.Error()
	}
	return unix.EFBIG.Error()
}

func (d *disk) ballast() string { return filepath.Join(d.dir, "ballast") }

// fill takes the room that is left. Call it again to take what has come free since.
func (d *disk) fill(users []*node) error {
	if !d.mounted {
		return limitFiles(users, roomBytes)
	}
	ballast, err := os.OpenFile(d.ballast(), os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer ballast.Close()
	info, err := ballast.Stat()
	if err != nil {
		return err
	}
	used, err := d.used()
	if err != nil || used >= diskBytes-roomBytes {
		return err
	}
	// Taking half at a time leaves little to undo when a TaskManager gets there first.
	err = unix.Fallocate(int(ballast.Fd()), 0, info.Size(), max((diskBytes-roomBytes-used)/2, roomBytes/4))
	if errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EINTR) {
		return nil
	} else if err != nil {
		return err
	}
	return d.fill(users)
}

func (d *disk) free(users []*node) error {
	if !d.mounted {
		return limitFiles(users, unix.RLIM_INFINITY)
	}
	return os.Remove(d.ballast())
}

// used also counts files that have no name, which all spill files are.
func (d *disk) used() (bytes int64, err error) {
	var stat unix.Statfs_t
	if d.mounted {
		err = unix.Statfs(d.dir, &stat)
	}
	return int64(stat.Blocks-stat.Bfree) * stat.Bsize, err
}

func limitFiles(nodes []*node, bytes uint64) (failures error) {
	for _, n := range nodes {
		var limit unix.Rlimit
		pid := n.daemon.Load().Pid()
		err := unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &limit)
		if err == nil {
			limit.Cur = min(bytes, limit.Max)
			err = unix.Prlimit(pid, unix.RLIMIT_FSIZE, &limit, nil)
		}
		if !errors.Is(err, unix.ESRCH) {
			failures = errors.Join(failures, err)
		}
	}
	return failures
}
