package flight

import (
	"context"
	"crypto/rand"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/frontend/statement"
	"github.com/flottdb/flott/internal/sql"
)

// result is a statement that has started.
type result struct {
	*statement.Result
	schema *arrow.Schema
	// count is what an update reports.
	count int64
	// release ends the statement's context and forgets its ticket.
	release func()
}

func (r *result) close() {
	r.Close()
	r.release()
}

// start runs a statement in the call's session. A query goes on after the call, and anything else has ended.
func (s *service) start(ctx context.Context, text string, params []sql.Param) (r *result, err error) {
	effects, err := sql.EffectsOf(text)
	if err != nil {
		return nil, err
	}
	run := func(state *sql.Session) (*sql.Session, error) {
		if r, err = begin(ctx, sql.Request{SQL: text, Params: params, Session: state}, effects); err != nil {
			return nil, err
		}
		return r.Session, nil
	}
	if effects.Session {
		err = s.changeSession(ctx, run)
	} else if state, lost := s.state(ctx); lost != nil {
		err = lost
	} else {
		_, err = run(state)
	}
	if err != nil && r != nil {
		r.close()
	}
	return r, err
}

func begin(ctx context.Context, request sql.Request, effects sql.Effects) (*result, error) {
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, end)()
	started, err := callOf(ctx).runner.Start(life, callOf(ctx).caller, request)
	if err == nil && started.Job != nil && effects.Update {
		started, err = started.Complete(ctx)
	}
	if err != nil {
		end()
		return nil, err
	}
	r := &result{Result: started, schema: schemaOf(started.Columns, config.LocalTimeZone.Get(started.Config)), release: end}
	if effects.Update && r.Columns[0].Type.Kind == types.BigInt {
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
	end := r.release
	r.release = func() {
		end()
		s.open.Delete(name)
	}
	s.open.Store(name, r)
	// The dispatcher counts the rows that a job holds.
	var bytes int64
	if r.Rows != nil {
		bytes = r.Rows.Footprint()
	}
	s.unread.put(name, r, bytes)
	return infoOf(descriptor, r.schema, ticket), nil
}

// update runs a statement to its end. It discards the rows of a query.
func (s *service) update(ctx context.Context, text string, params []sql.Param) (int64, error) {
	r, err := s.start(ctx, text, params)
	if err != nil {
		return 0, err
	}
	defer r.close()
	for {
		if batch, err := r.Next(ctx); batch == nil {
			return r.count, err
		}
	}
}

// signature describes a statement in the call's session.
func (s *service) signature(ctx context.Context, text string) (sql.Signature, error) {
	state, err := s.state(ctx)
	if err != nil {
		return sql.Signature{}, err
	}
	runner := callOf(ctx).runner
	bundles := runner.Scope()
	defer bundles.Close()
	return runner.Engine.Signature(ctx, callOf(ctx).caller, sql.Request{SQL: text, Session: state, Bundles: bundles})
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
