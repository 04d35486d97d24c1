// Package abi is the calling convention of bundles, for pkg/udf and the host alike. docs/udf.md specifies it.
// Every module links this package, so it imports little.
package abi

// The functions that a module exports. Their names carry the version of the convention.
const (
	BufferExport = "flott_v1_buffer"
	CallExport   = "flott_v1_call"
)

// Op is what a call asks for.
type Op uint32

// The operations.
const (
	OpDescribe Op = iota
	OpScalar
	OpAccumulate
	OpMerge
	OpFinish
	OpOpen
	OpNext
	OpClose
)

// Status starts a reply.
type Status uint32

// The statuses.
const (
	StatusDone    Status = iota
	StatusMore           // a table function has further rows
	StatusError          // the function returned an error
	StatusCrashed        // as StatusError, and the instance must not be used again
)

// MaxMessage is the size of the largest request or reply.
const MaxMessage = 128 << 20
