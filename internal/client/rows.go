package client

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"net/http"

	"github.com/flottdb/flott/internal/data/govalue"
)

// Rows reads a result as it arrives. It is complete only if Err is nil once Next has returned false.
type Rows struct {
	// JobID is empty for a statement that needed no job.
	JobID   string
	Columns []govalue.Column
	// ColumnsJSON is Columns as the JobManager wrote them.
	ColumnsJSON json.RawMessage
	// TimeZone, if set, is the job's, and each TIMESTAMP_LTZ is spelled in UTC.
	TimeZone string
	// Stats describes the job. It is set once the last row of a complete result has been read.
	Stats json.RawMessage
	// Session is set with Stats if the statement changed its session.
	Session json.RawMessage

	// owner, if set, takes on Session.
	owner    *Session
	trace    trace
	body     io.ReadCloser
	scanner  scanner
	cells    [][]byte
	failures []string
	status   int
	done     bool
	err      error

	// origin, if set, can ask for the result again. The count and the digest of the rows passed on then tell where to go on.
	origin *statement
	passed int64
	digest maphash.Hash
}

// newRows reads as far as the first row of a body in the form of /v1/query's.
func newRows(body io.ReadCloser, t trace) (*Rows, error) {
	r := &Rows{trace: t, body: body, scanner: scanner{source: body}}
	r.scanner.expect('{')
	if r.readMembers(); r.err != nil {
		return nil, errors.Join(r.err, body.Close())
	}
	return r, nil
}

// readMembers reads the object's members until the rows begin or the object ends.
func (r *Rows) readMembers() {
	s := &r.scanner
	for s.more('}') {
		var name string
		s.decode(&name)
		s.expect(':')
		switch name {
		case "rows":
			if s.expect('['); s.err == nil {
				return
			}
		case "jobId":
			s.decode(&r.JobID)
		case "columns":
			if s.decode(&r.ColumnsJSON); s.err == nil {
				s.err = json.Unmarshal(r.ColumnsJSON, &r.Columns)
			}
		case "timeZone":
			s.decode(&r.TimeZone)
		case "status":
			s.decode(&r.status)
		case "stats":
			s.decode(&r.Stats)
		case "session":
			if s.decode(&r.Session); s.err == nil && r.owner != nil {
				s.err = r.owner.adopt(r.Session)
			}
		case "errors":
			s.decode(&r.failures)
		default:
			s.value()
		}
	}
	r.finish()
}

func (r *Rows) finish() {
	r.done = true
	var reported *Error
	switch err := r.scanner.err; {
	case errors.As(err, &reported):
		r.err = err
	case err != nil:
		r.err = &brokenError{err}
	case len(r.failures) > 0:
		r.err = &Error{Status: http.StatusOK, Messages: r.failures, LateStatus: r.status}
	case r.Stats == nil:
		r.err = unsettledError{errors.New("the result broke off: it ends with neither stats nor errors")}
	default:
		// Reading to the end lets the connection be used again.
		_, _ = io.Copy(io.Discard, r.body)
	}
}

// Next moves to the next row and reports whether there is one.
func (r *Rows) Next() bool {
	if r.done {
		return false
	}
	for !r.advance() {
		if r.err == nil || r.origin == nil || !r.resume() {
			r.trace.lap("last row")
			return false
		}
	}
	if r.passed == 1 {
		r.trace.lap("first row")
	}
	return true
}

// advance is Next within one answer.
func (r *Rows) advance() bool {
	if r.done {
		return false
	}
	if !r.scanner.more(']') {
		r.readMembers()
		return false
	}
	row := r.scanner.value()
	r.cells = splitArray(r.cells[:0], row)
	if r.scanner.err == nil && len(r.cells) != len(r.Columns) {
		r.scanner.err = fmt.Errorf("a row has %d values for %d columns", len(r.cells), len(r.Columns))
	}
	if r.scanner.err != nil {
		r.finish()
		return false
	}
	if r.passed++; r.origin != nil {
		_, _ = r.digest.Write(row)
	}
	return true
}

// resume replaces an answer that broke off with a new one, read as far as the same row, and reports whether it could.
// The new answer must begin with the very rows that were passed on, so the caller sees exactly one whole result.
func (r *Rows) resume() bool {
	for cause := r.err; ; {
		_ = r.body.Close()
		next, err := r.origin.pickUp(cause)
		if err != nil {
			r.err = err
			return false
		}
		r.body, next.owner = next.body, r.owner
		next.digest.SetSeed(r.digest.Seed())
		for more := true; more && next.passed < r.passed; {
			more = next.advance()
		}
		if next.err != nil {
			cause = next.err
			continue
		}
		if next.passed != r.passed || next.digest.Sum64() != r.digest.Sum64() || !bytes.Equal(next.ColumnsJSON, r.ColumnsJSON) || next.TimeZone != r.TimeZone {
			r.err = unsettledError{fmt.Errorf("%w; it cannot go on, since a second answer did not begin with the same %d rows", r.err, r.passed)}
			return false
		}
		r.JobID, r.scanner, r.failures, r.done, r.err = next.JobID, next.scanner, nil, false, nil
		return true
	}
}

// Cells returns the JSON text of each value of the row. They are valid until the next call of Next.
func (r *Rows) Cells() [][]byte { return r.cells }

// Err returns what ended the result early, if anything did.
func (r *Rows) Err() error { return r.err }

// Close ends the request, and the job if it is still running.
func (r *Rows) Close() error { return r.body.Close() }

// IsNull reports whether a cell is NULL.
func IsNull(cell []byte) bool { return string(cell) == "null" }

// Text returns the content of a cell that is a JSON string, and the JSON text of any other. It may share the cell's bytes.
func Text(cell []byte) []byte {
	if len(cell) < 2 || cell[0] != '"' {
		return cell
	}
	if bytes.IndexByte(cell, '\\') < 0 {
		return cell[1 : len(cell)-1]
	}
	var text string
	if json.Unmarshal(cell, &text) != nil {
		return cell
	}
	return []byte(text)
}
