package udf

import (
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/flottdb/flott/internal/udf/abi"
)

type function struct {
	name, kind       string
	nonDeterministic bool
	precision, scale int
	params, results  []field
	// serve returns a whole reply, which is valid until the next request.
	serve func(request) ([]byte, error)
}

type request struct {
	op    abi.Op
	limit int
	body  []byte
}

// A module serves one call at a time, so its state needs no lock.
var (
	functions   []*function
	replyBuffer []byte
)

func newFunction(name, kind string, options []Option) *function {
	f := &function{name: name, kind: kind}
	for _, option := range options {
		option(f)
	}
	return f
}

func (f *function) refuse(why string) { panic("udf: function " + f.name + ": " + why) }

func register(f *function) {
	if slices.ContainsFunc(functions, func(g *function) bool { return strings.EqualFold(f.name, g.name) }) {
		f.refuse("it is registered twice")
	}
	functions = append(functions, f)
}

func startReply(status abi.Status) []byte {
	return abi.AppendHeader(replyBuffer[:0], uint32(status), 0)
}

// dispatch serves a call of the host.
func dispatch(number int, r request) (reply []byte) {
	defer func() {
		if cause := recover(); cause != nil {
			reply = append(startReply(abi.StatusCrashed), "panic: "+panicText(cause)+panicPlace()...)
		}
		replyBuffer = reply
	}()
	if r.op == abi.OpDescribe {
		return append(startReply(abi.StatusDone), manifest()...)
	}
	reply, err := functions[number].serve(r)
	if err != nil {
		return append(startReply(abi.StatusError), err.Error()...)
	}
	return reply
}

// panicText does without package fmt, which would add a third to the size of a module and to its start.
func panicText(cause any) string {
	switch cause := cause.(type) {
	case string:
		return cause
	case error:
		return cause.Error()
	case interface{ String() string }:
		return cause.String()
	case int:
		return strconv.Itoa(cause)
	default:
		return "a value that is neither a string nor an error"
	}
}

// panicPlace returns the line that raised the panic now in progress.
func panicPlace() string {
	var callers [16]uintptr
	const ownFrames = 3
	frames := runtime.CallersFrames(callers[:runtime.Callers(ownFrames, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasPrefix(frame.Function, "internal/") {
			return " (" + frame.File + ":" + strconv.Itoa(frame.Line) + ")"
		}
	}
	return ""
}

// manifest writes its JSON by hand for the same reason as panicText. The host checks the names.
func manifest() string {
	list := func(fields []field, member func(field) string) string {
		items := make([]string, len(fields))
		for i, f := range fields {
			items[i] = `{"type":"` + f.sqlType + `",` + member(f) + "}"
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	entries := make([]string, len(functions))
	for i, f := range functions {
		output := `"result":"` + f.results[0].sqlType + `"`
		if f.kind == "table" {
			output = `"columns":` + list(f.results, func(c field) string { return `"name":` + strconv.Quote(c.name) })
		}
		entries[i] = `{"name":` + strconv.Quote(f.name) + `,"kind":"` + f.kind + `",` + output +
			`,"parameters":` + list(f.params, func(p field) string { return `"nullable":` + strconv.FormatBool(p.nullable) }) +
			`,"nonDeterministic":` + strconv.FormatBool(f.nonDeterministic) + "}"
	}
	return `{"version":1,"functions":[` + strings.Join(entries, ",") + "]}"
}
