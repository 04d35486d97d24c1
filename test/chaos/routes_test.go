//go:build chaos && linux

package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/flottdb/flott/test/harness"
)

// mischiefBytes is how much of a result a client reads before it misbehaves.
const mischiefBytes = 200 << 10

var errClientFailed = errors.New("the client program failed")

// route is a way to the rows of a query.
type route struct {
	name  string
	fetch func(*exchange) error
}

var routes = []*route{
	{"JSON", streamed("application/json", decodeJSON)},
	{"CSV", streamed("text/csv", decodeCSV)},
	{"NDJSON", streamed("application/x-ndjson", decodeNDJSON)},
	{"Arrow", streamed("application/vnd.apache.arrow.stream", decodeArrow)},
	{"polled pages", paged("result")},
	{"pushed pages", paged("stream")},
	{"client program", runClient},
	{"Flight SQL", askFlight},
}

// exchange is one statement on its way.
type exchange struct {
	*run
	order
	ctx  context.Context
	sql  string
	emit func(row string)
	// received counts the bytes of the result.
	received int64
}

func (x *exchange) request(paged bool) []byte {
	fields := map[string]any{"sql": x.sql, "config": x.settings(), "paged": paged}
	if x.named {
		fields["jobId"] = x.jobID
	}
	body, _ := json.Marshal(fields)
	return body
}

// read returns a part of the result, or as much as came before an error. It does the order's mischief on the way.
func (x *exchange) read(method, path, accept string, body []byte) ([]byte, error) {
	// A client that vanishes leaves its connection open, so the request must be able to outlast the exchange.
	ctx, hangUpNow := context.WithCancel(x.t.Context())
	detach := context.AfterFunc(x.ctx, hangUpNow)
	request := newRequest(ctx, x.jobManagers[x.door], method, path, body)
	request.Header.Set("Accept", accept)
	content, err := x.open(request)
	if err != nil {
		return nil, err
	}
	var all bytes.Buffer
	if x.mischief != "" && x.mischief != cancelJob && x.received < mischiefBytes {
		n, err := io.CopyN(&all, content, mischiefBytes-x.received)
		if x.received += n; err != nil {
			_ = content.Close()
			if errors.Is(err, io.EOF) {
				err = nil
			}
			return all.Bytes(), broken(err)
		}
		x.tally.add(faults, string(x.mischief))
		switch x.mischief {
		case vanish:
			detach()
			x.abandoned.add(content)
			return nil, errLeft
		case hangUp:
			return nil, errors.Join(errLeft, content.Close())
		default:
			// This falls on either side of the time-out.
			time.Sleep(idleTimeout*3/4 + 5*x.delay)
		}
	}
	defer content.Close()
	_, err = all.ReadFrom(content)
	return all.Bytes(), broken(err)
}

func streamed(accept string, decode func(*exchange, []byte) error) func(*exchange) error {
	return func(x *exchange) error {
		body, err := x.read(http.MethodPost, "/v1/query", accept, x.request(false))
		if err != nil {
			return err
		}
		return decode(x, body)
	}
}

// page is a result in JSON, or a part of one.
type page struct {
	refusal
	Rows      []json.RawMessage
	NextToken *int
	Stats     *struct{ TaskManagers, SpilledBytes int }
}

func (x *exchange) decodePage(text []byte) (p page, err error) {
	switch err := json.Unmarshal(text, &p); {
	case err != nil:
		return p, err
	case p.Errors != nil:
		return p, &p.refusal
	case p.Stats == nil && p.NextToken == nil:
		return p, errors.New("the result ends with neither stats nor errors")
	}
	for _, row := range p.Rows {
		x.emit(strings.ReplaceAll(string(row[1:len(row)-1]), `"`, ""))
	}
	if p.Stats != nil && p.Stats.SpilledBytes > 0 {
		x.tally.add(sightings, spilled)
	}
	if p.Stats != nil && p.Stats.TaskManagers == taskManagers {
		x.tally.add(sightings, spread)
	}
	return p, nil
}

func decodeJSON(x *exchange, body []byte) error {
	_, err := x.decodePage(body)
	return err
}

func decodeCSV(x *exchange, body []byte) error {
	_, rows, _ := strings.Cut(string(body), "\n")
	for line := range strings.Lines(rows) {
		x.emit(strings.TrimRight(line, "\r\n"))
	}
	return nil
}

// decodeNDJSON counts on values that have no comma and no quote.
func decodeNDJSON(x *exchange, body []byte) error {
	for line := range strings.Lines(string(body)) {
		values := strings.Split(strings.TrimSuffix(line, "}\n"), ",")
		for i, member := range values {
			_, value, _ := strings.Cut(member, ":")
			values[i] = strings.Trim(value, `"`)
		}
		x.emit(strings.Join(values, ","))
	}
	return nil
}

func decodeArrow(x *exchange, body []byte) error {
	reader, err := ipc.NewReader(bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer reader.Release()
	for reader.Next() {
		batch := reader.RecordBatch()
		values := make([]string, batch.NumCols())
		for row := range int(batch.NumRows()) {
			for i, column := range batch.Columns() {
				values[i] = column.ValueStr(row)
			}
			x.emit(strings.Join(values, ","))
		}
	}
	return reader.Err()
}

// paged goes on at its token, with the other JobManager, whenever it gets no answer from a leader.
func paged(resource string) func(*exchange) error {
	return func(x *exchange) error {
		var job struct{ JobID string }
		body, err := x.call(x.ctx, x.jobManagers[x.door], http.MethodPost, "/v1/query", x.request(true))
		if err == nil {
			err = json.Unmarshal(body, &job)
		}
		if err != nil {
			return err
		}
		for token := 0; x.ctx.Err() == nil; {
			asked := token
			body, err := x.read(http.MethodGet, fmt.Sprintf("/v1/jobs/%s/%s/%d", job.JobID, resource, token), "application/json", nil)
			for line := range bytes.Lines(body) {
				if err != nil && !bytes.HasSuffix(line, []byte("\n")) {
					break
				}
				p, err := x.decodePage(line)
				if err != nil || p.NextToken == nil {
					return err
				}
				token = *p.NextToken
			}
			if refused, ok := errors.AsType[*refusal](err); errors.Is(err, errBroken) || ok && refused.leaderless {
				x.door = 1 - x.door
			} else if err != nil {
				return err
			}
			if token == asked {
				time.Sleep(breath / 5)
			}
		}
		return x.ctx.Err()
	}
}

// askFlight has the cluster's settings, and not the order's.
func askFlight(x *exchange) error {
	// A standby does not forward Flight SQL.
	if x.viewOf(x.jobManagers[1-x.door]).Leading {
		x.door = 1 - x.door
	}
	client, err := flightsql.NewClient(x.jobManagers[x.door].flightAddress, nil, nil, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	if err != nil {
		return err
	}
	defer client.Close()
	var rows [][]any
	info, err := client.Execute(x.ctx, x.sql)
	if err == nil {
		rows, err = harness.Fetch(x.ctx, client, info)
	}
	for _, row := range rows {
		x.emit(rowOf(row...))
	}
	return err
}

// runClient leaves the failover to the program, which may print rows before it fails.
func runClient(x *exchange) error {
	command := exec.CommandContext(x.ctx, harness.Program("client"), "sql", "--format", "csv", "-e", x.sql,
		"-m", x.jobManagers[x.door].address+","+x.jobManagers[1-x.door].address, "-D", "client.result.delivery="+[]string{"push", "poll"}[x.delay%2])
	if x.named {
		command.Args = append(command.Args, "--job-id", x.jobID)
	}
	for key, value := range x.settings() {
		command.Args = append(command.Args, "-D", key+"="+value)
	}
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return fmt.Errorf("%w: %s", errClientFailed, bytes.TrimSpace(exit.Stderr))
	} else if ok {
		return fmt.Errorf("%w: %s", err, exit.Stderr)
	} else if err != nil {
		return err
	}
	return decodeCSV(x, output)
}
