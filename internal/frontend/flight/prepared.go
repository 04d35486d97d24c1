package flight

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql"
)

var errNotPrepared = status.Errorf(codes.NotFound, "the prepared statement was closed, has expired (%s) or was another JobManager's; prepare it again", config.FlightSQLIdleTimeout.Name())

// prepared is only text. It is planned each time that it runs, against the catalog and the session of that moment.
type prepared struct {
	text string
	// params has the type of the place of each ?.
	params []types.Type
	// bound has the values for the next runs as a query.
	bound atomic.Pointer[[]sql.Param]
}

func (s *service) findPrepared(ctx context.Context, command flightsql.PreparedStatementQuery) (*prepared, error) {
	return s.prepared.Get(callOf(ctx).caller, string(command.GetPreparedStatementHandle()))
}

func (s *service) CreatePreparedStatement(ctx context.Context, request flightsql.ActionCreatePreparedStatementRequest) (flightsql.ActionCreatePreparedStatementResult, error) {
	signature, err := s.signature(ctx, request.GetQuery())
	if err != nil {
		return flightsql.ActionCreatePreparedStatementResult{}, err
	}
	handle := rand.Text()
	err = s.prepared.Put(callOf(ctx).caller.Name, handle, &prepared{text: request.GetQuery(), params: signature.Params}, int64(len(request.GetQuery())))
	return flightsql.ActionCreatePreparedStatementResult{
		Handle: []byte(handle), IsUpdate: &signature.Update,
		DatasetSchema: schemaOf(signature.Columns, signature.Zone), ParameterSchema: paramSchema(signature.Params, signature.Zone),
	}, err
}

// ClosePreparedStatement does not mind one that is gone.
func (s *service) ClosePreparedStatement(ctx context.Context, request flightsql.ActionClosePreparedStatementRequest) error {
	s.prepared.Remove(callOf(ctx).caller, string(request.GetPreparedStatementHandle()))
	return nil
}

func (s *service) GetSchemaPreparedStatement(ctx context.Context, command flightsql.PreparedStatementQuery, _ *flight.FlightDescriptor) (*flight.SchemaResult, error) {
	p, err := s.findPrepared(ctx, command)
	if err != nil {
		return nil, err
	}
	return s.describe(ctx, p.text)
}

func (s *service) DoPutPreparedStatementQuery(ctx context.Context, command flightsql.PreparedStatementQuery, reader flight.MessageReader, _ flight.MetadataWriter) ([]byte, error) {
	p, err := s.findPrepared(ctx, command)
	if err != nil {
		return nil, err
	}
	p.bound.Store(nil)
	rows, bytes, err := s.readParams(reader, p.params)
	if err != nil {
		return nil, err
	}
	if len(rows) != 1 {
		return nil, fmt.Errorf("a query takes one row of parameters, not %d; only an update takes several", len(rows))
	}
	p.bound.Store(&rows[0])
	handle := command.GetPreparedStatementHandle()
	return handle, s.prepared.Resize(string(handle), int64(len(p.text))+bytes)
}

func (s *service) GetFlightInfoPreparedStatement(ctx context.Context, command flightsql.PreparedStatementQuery, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	p, err := s.findPrepared(ctx, command)
	if err != nil {
		return nil, err
	}
	var params []sql.Param
	if bound := p.bound.Load(); bound != nil {
		params = *bound
	}
	return s.query(ctx, p.text, params, descriptor)
}

// DoPutPreparedStatementUpdate reads every row of parameters before it runs anything.
func (s *service) DoPutPreparedStatementUpdate(ctx context.Context, command flightsql.PreparedStatementUpdate, reader flight.MessageReader) (total int64, err error) {
	p, err := s.findPrepared(ctx, command)
	if err != nil {
		return 0, err
	}
	rows, _, err := s.readParams(reader, p.params)
	if err != nil {
		return 0, err
	}
	if len(rows) > 1 {
		if again, ok := sql.RepeatedValues(p.text); ok {
			if int64(len(rows))*int64(len(again.More)) > s.maxRequestBytes {
				return 0, tooLarge("with a row for each row of parameters, the statement would be", s.maxRequestBytes)
			}
			return s.update(ctx, again.First+strings.Repeat(again.More, len(rows)-1), slices.Concat(rows...))
		}
	}
	for i, row := range rows {
		count, err := s.update(ctx, p.text, row)
		switch {
		case err != nil && i > 0:
			failure := status.Convert(statusOf(err))
			return 0, status.Errorf(failure.Code(), "row %d of the parameters failed, and those before it have had their effect: %s", i+1, failure.Message())
		case err != nil:
			return 0, err
		case count == unknown || total == unknown:
			total = unknown
		default:
			total += count
		}
	}
	return total, nil
}
