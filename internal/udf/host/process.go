package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"

	"github.com/flottdb/flott/internal/udf/abi"
)

// ErrGone reports a child that had ended before it was sent a request, which another child may therefore serve.
var ErrGone = errors.New("its process had ended")

// Process is the parent's end of a child. It is not safe for concurrent use.
type Process struct {
	command           *exec.Cmd
	requests, replies *os.File
	stderr            lastWords
	exited            chan struct{}
	kill              func()
	reply             []byte
	broken            bool
}

// Start starts a child for the modules in dirs, each of which may use so many bytes of memory.
func Start(dirs []string, memory int64) (*Process, error) {
	path, err := executable()
	if err != nil {
		return nil, err
	}
	childIn, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childIn.Close()
	replies, childOut, err := os.Pipe()
	if err != nil {
		requests.Close()
		return nil, err
	}
	defer childOut.Close()

	p := &Process{requests: requests, replies: replies, exited: make(chan struct{})}
	p.command = &exec.Cmd{
		Path: path, Args: append([]string{childName, strconv.FormatInt(memory, 10)}, dirs...), Env: []string{},
		Stderr: &p.stderr, ExtraFiles: []*os.File{childIn, childOut}, SysProcAttr: childAttributes(),
	}
	// Killing fails only if the child has ended already.
	p.kill = func() { _ = p.command.Process.Kill() }
	started := make(chan error)
	go func() {
		// Linux kills the child when the thread that started it ends, so the thread is kept for as long.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.exited)
		err := p.command.Start()
		started <- err
		if err == nil {
			_ = p.command.Wait() // the outcome is in ProcessState
		}
	}()
	if err := <-started; err != nil {
		requests.Close()
		replies.Close()
		return nil, err
	}
	return p, nil
}

// Load compiles a module, unless its directory has the code, and starts it. It must precede the calls of that module.
func (p *Process) Load(ctx context.Context, module uint32) error {
	_, _, err := p.Call(ctx, Call{Module: module, Op: opLoad}, make([]byte, RequestHeaderSize))
	return err
}

// Call sends a request, whose first RequestHeaderSize bytes it fills in. It returns the body of the reply, valid until
// the next call, and whether a table function has more. The end of ctx kills the child.
func (p *Process) Call(ctx context.Context, call Call, request []byte) (body []byte, more bool, err error) {
	if size := len(request) - RequestHeaderSize; size > abi.MaxMessage {
		return nil, false, fmt.Errorf("its arguments and states for one batch are larger than %d MiB", abi.MaxMessage>>20)
	}
	call.put(request)
	stop := context.AfterFunc(ctx, p.kill)
	sent, err := p.requests.Write(request)
	if err == nil {
		p.reply, err = readFrame(p.replies, p.reply, abi.HeaderSize)
	}
	p.broken = true
	if !stop() {
		return nil, false, context.Cause(ctx)
	}
	if sent == 0 {
		return nil, false, ErrGone
	}
	if err != nil {
		p.kill()
		<-p.exited
		return nil, false, errors.New(strings.TrimSuffix(fmt.Sprintf("its process ended (%s): %s", p.command.ProcessState, &p.stderr), ": "))
	}
	reply := p.reply[abi.HeaderSize:]
	if len(reply) < abi.HeaderSize {
		return nil, false, errors.New("its reply has no status")
	}
	status, _ := abi.ReadHeader(reply)
	body = reply[abi.HeaderSize:]
	switch status := abi.Status(status); {
	case status == abi.StatusDone, status == abi.StatusMore && (call.Op == abi.OpOpen || call.Op == abi.OpNext):
		p.broken = false
		return body, status == abi.StatusMore, nil
	case status == abi.StatusError, status == abi.StatusCrashed:
		p.broken = status == abi.StatusCrashed
		return nil, false, errors.New(strings.ToValidUTF8(string(body[:min(len(body), 2<<10)]), "\uFFFD"))
	default:
		return nil, false, fmt.Errorf("its reply has the unexpected status %d", status)
	}
}

// Broken reports whether the child can serve no more calls.
func (p *Process) Broken() bool { return p.broken }

// Trim drops a buffer that one large reply has left.
func (p *Process) Trim() {
	if cap(p.reply) > 4<<20 {
		p.reply = nil
	}
}

// Close kills the child and waits for its end.
func (p *Process) Close() {
	p.kill()
	<-p.exited
	p.requests.Close()
	p.replies.Close()
}

// Kill fails the call in progress. Unlike the other methods it may be called at any time.
func (p *Process) Kill() { p.kill() }
