package localcluster

import (
	"os"
	"os/exec"
	"syscall"
	"time"
)

const stopTimeout = 10 * time.Second

// Daemon is one child process.
type Daemon struct {
	// Address is the HOST:PORT of a JobManager's REST API.
	Address string
	// FlightSQL is the HOST:PORT of a JobManager's Flight SQL, unless that is off.
	FlightSQL string

	command *exec.Cmd
	logPath string
	exited  chan struct{}
}

// StartDaemon runs a command line with further key=value settings, and sends its output to a new file.
func StartDaemon(logPath string, command, defines []string) (*Daemon, error) {
	log, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	d := &Daemon{command: exec.Command(command[0], command[1:]...), logPath: logPath, exited: make(chan struct{})}
	for _, define := range defines {
		d.command.Args = append(d.command.Args, "-D", define)
	}
	d.command.Stdout, d.command.Stderr, d.command.SysProcAttr = log, log, childAttributes()
	if err := d.command.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = d.command.Wait()
		close(d.exited)
	}()
	return d, nil
}

// Log returns what the daemon has written so far.
func (d *Daemon) Log() []byte {
	text, _ := os.ReadFile(d.logPath)
	return text
}

// Pid returns the id of the daemon's process.
func (d *Daemon) Pid() int { return d.command.Process.Pid }

// Exited is closed once the daemon has ended.
func (d *Daemon) Exited() <-chan struct{} { return d.exited }

// Pause freezes the daemon until Resume, as a long stall of its machine would.
func (d *Daemon) Pause() { d.Signal(syscall.SIGSTOP) }

// Resume lets a paused daemon go on.
func (d *Daemon) Resume() { d.Signal(syscall.SIGCONT) }

// Signal does nothing if the daemon has ended.
func (d *Daemon) Signal(signal os.Signal) { _ = d.command.Process.Signal(signal) }

// Stop sends the signal, kills the daemon if that does not end it, and returns its exit status.
func (d *Daemon) Stop(signal os.Signal) int {
	d.Signal(signal)
	d.Resume()
	select {
	case <-d.exited:
	case <-time.After(stopTimeout):
		d.Signal(os.Kill)
	}
	return d.Wait()
}

// Wait returns the daemon's exit status once it has one, which is -1 if a signal ended it.
func (d *Daemon) Wait() int {
	<-d.exited
	return d.command.ProcessState.ExitCode()
}
