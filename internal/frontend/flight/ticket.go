package flight

import (
	"context"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/data/resultformat"
)

const (
	// unknown is Flight's word for a count that is not known.
	unknown = -1
	// maxRecordBytes is well below the 4 MiB that gRPC's clients accept by default.
	maxRecordBytes = 2 << 20
)

var errNoTicket = status.Errorf(codes.NotFound, "no result has this ticket: it was fetched before, or was left unread for too long (%s)", config.ResultIdleTimeout.Name())

// infoOf names no location, so that the client fetches the rows over the connection that it has.
func infoOf(descriptor *flight.FlightDescriptor, schema *arrow.Schema, ticket []byte) *flight.FlightInfo {
	return &flight.FlightInfo{
		FlightDescriptor: descriptor, Schema: serialize(schema), Endpoint: []*flight.FlightEndpoint{{Ticket: &flight.Ticket{Ticket: ticket}}},
		TotalRecords: unknown, TotalBytes: unknown, Ordered: true,
	}
}

// send streams a result at its client's pace. Another goroutine does the sending, because only
// the handler's return ends a Send that waits for a client that reads nothing.
func (s *service) send(ticket string, stream flight.FlightService_DoGetServer) error {
	c := callOf(stream.Context())
	r, err := s.tickets.Claim(c.caller, ticket)
	if err != nil {
		return err
	}
	defer s.tickets.Remove(c.caller, ticket)
	c.sendCookie(stream.Context())
	stalled, sent := time.NewTimer(s.readTimeout), make(chan error, 1)
	stalled.Stop()
	go func() {
		var err error
		defer func() { sent <- err }()
		defer s.survive(&err)
		defer r.Close()
		err = r.write(stream.Context(), watchedStream{stream, stalled, s.readTimeout})
	}()
	select {
	case err := <-sent:
		return err
	case <-stalled.C:
		return status.Errorf(codes.Canceled, "the client read nothing for %s (%s)", s.readTimeout, config.ResultIdleTimeout.Name())
	}
}

// watchedStream lets a timer run while it waits for the client.
type watchedStream struct {
	stream  flight.DataStreamWriter
	stalled *time.Timer
	timeout time.Duration
}

func (w watchedStream) Send(data *flight.FlightData) error {
	w.stalled.Reset(w.timeout)
	defer w.stalled.Stop()
	return w.stream.Send(data)
}

func (r *result) write(ctx context.Context, stream flight.DataStreamWriter) error {
	writer, converter := flight.NewRecordWriter(stream, ipc.WithSchema(r.schema)), resultformat.NewArrowConverter(r.schema)
	for {
		batch, err := r.Next(ctx)
		if err != nil {
			return err
		}
		if batch == nil {
			return writer.Close()
		}
		if err := converter.Records(batch, maxRecordBytes, writer.Write); err != nil {
			return err
		}
	}
}

// CancelFlightInfo leaves the ticket good, so that whoever fetches it learns of the cancel.
func (s *service) CancelFlightInfo(ctx context.Context, request *flight.CancelFlightInfoRequest) (flight.CancelFlightInfoResult, error) {
	for _, endpoint := range request.GetInfo().GetEndpoint() {
		query, err := flightsql.GetStatementQueryTicket(&flight.Ticket{Ticket: endpoint.GetTicket().GetTicket()})
		if err != nil {
			break
		}
		r, err := s.tickets.Peek(callOf(ctx).caller, string(query.GetStatementHandle()))
		if err != nil {
			return flight.CancelFlightInfoResult{}, err
		}
		if r.Cancel() {
			return flight.CancelFlightInfoResult{Status: flight.CancelStatusCancelled}, nil
		}
	}
	return flight.CancelFlightInfoResult{Status: flight.CancelStatusNotCancellable}, nil
}
