package udf

import (
	"unsafe"

	"github.com/flottdb/flott/internal/udf/abi"
)

var requestBuffer []byte

//go:wasmexport flott_v1_buffer
func buffer(size uint32) unsafe.Pointer {
	if cap(requestBuffer) < int(size) {
		requestBuffer = make([]byte, size)
	}
	return unsafe.Pointer(unsafe.SliceData(requestBuffer))
}

//go:wasmexport flott_v1_call
func call(op, function, limit, size uint32) uint64 {
	reply := dispatch(int(function), request{op: abi.Op(op), limit: int(limit), body: requestBuffer[:size]})
	return uint64(uintptr(unsafe.Pointer(&reply[0])))<<32 | uint64(len(reply))
}
