package flight

import (
	"context"
	"crypto/rand"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/frontend/session"
	"github.com/flottdb/flott/internal/sql"
)

// result is a statement that has started.
type result struct {
	*session.Result
	schema *arrow.Schema
	// count is what an update reports.
	count int64
}

// start runs a statement in the call's session. A query goes on after the call, and anything else has ended.
func (s *service) start(ctx context.Context, text string, params []sql.Param) (*result, error) {
	statement, err := session.Parse(text)
	if err != nil {
		return nil, err
	}
	statement.Params = params
	c := callOf(ctx)
	current, err := s.sessionOf(c, statement.Session)
	if err != nil {
		return nil, err
	}
	started, err := current.Run(ctx, c.runner, c.caller, statement)
	if err == nil && started.Streaming() && statement.Update {
		err = started.Collect(ctx)
	}
	if err != nil {
		return nil, err
	}
	r := &result{Result: started, schema: schemaOf(started.Columns, started.Zone())}
	if statement.Update && r.Columns[0].Type.Kind == types.BigInt {
		if r.count = r.Rows.Cols[0].Ints[0]; r.Rows.Cols[0].IsNull(0) {
			r.count = unknown
		}
	}
	return r, nil
}

// query starts a statement, and gives out the ticket for its result.
func (s *service) query(ctx context.Context, text string, params []sql.Param, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	name := rand.Text()
	ticket, err := flightsql.CreateStatementQueryTicket([]byte(name))
	if err != nil {
		return nil, err
	}
	r, err := s.start(ctx, text, params)
	if err != nil {
		return nil, err
	}
	// The dispatcher counts the rows that a job holds.
	var bytes int64
	if r.Rows != nil {
		bytes = r.Rows.Footprint()
	}
	if err := s.tickets.Put(callOf(ctx).caller.Name, name, r, bytes); err != nil {
		r.Close()
		return nil, err
	}
	return infoOf(descriptor, r.schema, ticket), nil
}

// update runs a statement to its end. It discards the rows of a query.
func (s *service) update(ctx context.Context, text string, params []sql.Param) (int64, error) {
	r, err := s.start(ctx, text, params)
	if err != nil {
		return 0, err
	}
	return r.count, r.Discard(ctx)
}

// signature describes a statement in the call's session.
func (s *service) signature(ctx context.Context, text string) (sql.Signature, error) {
	c := callOf(ctx)
	current, err := s.sessionOf(c, false)
	if err != nil {
		return sql.Signature{}, err
	}
	return c.runner.Signature(ctx, c.caller, current.State(), text)
}

func (s *service) describe(ctx context.Context, text string) (*flight.SchemaResult, error) {
	signature, err := s.signature(ctx, text)
	if err != nil {
		return nil, err
	}
	return &flight.SchemaResult{Schema: serialize(schemaOf(signature.Columns, signature.Zone))}, nil
}

func (s *service) GetFlightInfoStatement(ctx context.Context, command flightsql.StatementQuery, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return s.query(ctx, command.GetQuery(), nil, descriptor)
}

func (s *service) GetSchemaStatement(ctx context.Context, command flightsql.StatementQuery, _ *flight.FlightDescriptor) (*flight.SchemaResult, error) {
	return s.describe(ctx, command.GetQuery())
}

func (s *service) DoPutCommandStatementUpdate(ctx context.Context, command flightsql.StatementUpdate) (int64, error) {
	return s.update(ctx, command.GetQuery(), nil)
}
