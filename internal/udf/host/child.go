// Package host runs WebAssembly modules in child processes, and holds both ends of the pipes to them.
//
// A child is the running binary started again under a special name, which this package's init diverts before main.
// It must be a process because a looping guest cannot be interrupted cheaply, and stops its host's garbage collector.
package host

import (
	"os"
	"runtime/debug"
	"strconv"

	"github.com/flottdb/flott/internal/udf/abi"
)

// childName is a child's argv[0]. Its arguments are the memory cap and the directories of its modules.
const childName = "flott-functions"

// The pipes are not the standard streams, to which the init of an embedding program might write.
const (
	requestDescriptor = 3
	replyDescriptor   = 4
)

func init() {
	if len(os.Args) > 2 && os.Args[0] == childName {
		memory, _ := strconv.ParseInt(os.Args[1], 10, 64)
		serve(memory, os.Args[2:])
		os.Exit(0)
	}
}

// serve answers requests until the parent goes away.
func serve(memory int64, dirs []string) {
	watchParent()
	requests, replies := os.NewFile(requestDescriptor, "requests"), os.NewFile(replyDescriptor, "replies")
	// Calls allocate next to nothing here, and loading is faster with few collections.
	debug.SetGCPercent(400)
	guests := make([]guest, len(dirs))
	var request, frame []byte
	for {
		var err error
		if request, err = readFrame(requests, request, RequestHeaderSize); err != nil {
			return
		}
		call := readCall(request)
		g := &guests[call.Module]
		var reply []byte
		if call.Op == opLoad {
			reply, err = abi.AppendHeader(nil, uint32(abi.StatusDone), 0), g.load(dirs[call.Module], memory)
		} else {
			reply, err = g.call(call, request[RequestHeaderSize:])
		}
		if err != nil {
			reply = append(abi.AppendHeader(nil, uint32(abi.StatusCrashed), 0), g.explain(err, memory)...)
		}
		frame = append(abi.AppendHeader(frame[:0], uint32(len(reply)), 0), reply...)
		if _, err := replies.Write(frame); err != nil {
			return
		}
	}
}
