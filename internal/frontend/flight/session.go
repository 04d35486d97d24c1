package flight

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/flight"
	flightpb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/frontend/session"
	"github.com/flottdb/flott/internal/sql/binder"
	"github.com/flottdb/flott/internal/sql/catalog"
)

// The session options that are no configuration keys.
const catalogOption, schemaOption = "catalog", "schema"

var (
	errNoCookies = status.Error(codes.FailedPrecondition, "this would change the session, and came without its cookie; use a client that returns cookies, "+
		"and run any query first to get one; with ADBC, set adbc.flight.sql.rpc.with_cookie_middleware to true")
	errSessionGone = status.Errorf(codes.NotFound, "the session has expired (%s) or was another JobManager's; connect again", config.FlightSQLIdleTimeout.Name())
)

// sessionOf returns the call's session. Without a cookie that is a blank one, which cannot change.
func (s *service) sessionOf(c *call, toChange bool) (*session.Session, error) {
	if c.cookie == "" && toChange {
		return nil, errNoCookies
	} else if c.cookie == "" {
		return session.New(nil), nil
	}
	found, newer, err := s.sessions.find(c.caller, c.cookie, toChange)
	if err != nil {
		return nil, err
	}
	c.setCookie = cmp.Or(newer, c.setCookie)
	return found.Session, nil
}

func tooLarge(subject string, limit int64) error {
	return status.Errorf(codes.ResourceExhausted, "%s larger than the %d bytes that %s allows", subject, limit, config.RestMaxContentLength.Name())
}

func (s *service) SetSessionOptions(ctx context.Context, request *flight.SetSessionOptionsRequest) (*flight.SetSessionOptionsResult, error) {
	// By Flight's convention this call may open a session, unless the client has shown that it drops cookies.
	if c := callOf(ctx); c.cookie == "" && !connectionOf(ctx).hasCookie.Load() {
		c.cookie = c.setCookie
	}
	answer := &flight.SetSessionOptionsResult{Errors: map[string]*flight.SetSessionOptionsResultError{}}
	// In the order of their names, the catalog is chosen before the schema.
	for _, name := range slices.Sorted(maps.Keys(request.GetSessionOptions())) {
		refusal := flight.SetSessionOptionsResultErrorInvalidValue
		if scope, err := config.ScopeOf(name); name != catalogOption && name != schemaOption && (err != nil || scope == config.ScopeCluster) {
			refusal = flight.SetSessionOptionsResultErrorInvalidName
		} else if r, err := s.start(ctx, optionStatement(name, request.GetSessionOptions()[name]), nil); err == nil {
			r.Close()
			continue
		} else if err = statusOf(err); status.Code(err) != codes.InvalidArgument {
			return nil, err
		}
		answer.Errors[name] = &flight.SetSessionOptionsResultError{Value: refusal}
	}
	return answer, nil
}

// optionStatement returns the statement that sets an option, or resets it if it has no value.
func optionStatement(name string, option *flight.SessionOptionValue) string {
	value, given := optionText(option)
	switch {
	case name == catalogOption:
		return "USE CATALOG " + binder.Quote(cmp.Or(value, catalog.DefaultCatalog))
	case name == schemaOption:
		return "USE " + binder.Quote(cmp.Or(value, catalog.DefaultDatabase))
	case !given:
		return "RESET '" + name + "'"
	default:
		return "SET '" + name + "' = '" + strings.ReplaceAll(value, "'", "''") + "'"
	}
}

func optionText(option *flight.SessionOptionValue) (text string, given bool) {
	switch v := option.GetOptionValue().(type) {
	case *flightpb.SessionOptionValue_StringValue:
		return v.StringValue, true
	case *flightpb.SessionOptionValue_BoolValue:
		return strconv.FormatBool(v.BoolValue), true
	case *flightpb.SessionOptionValue_Int64Value:
		return strconv.FormatInt(v.Int64Value, 10), true
	case *flightpb.SessionOptionValue_DoubleValue:
		return strconv.FormatFloat(v.DoubleValue, 'f', -1, 64), true
	case *flightpb.SessionOptionValue_StringListValue_:
		return strings.Join(v.StringListValue.GetValues(), ";"), true
	default:
		return "", false
	}
}

func (s *service) GetSessionOptions(ctx context.Context, _ *flight.GetSessionOptionsRequest) (*flight.GetSessionOptionsResult, error) {
	current, err := s.sessionOf(callOf(ctx), false)
	if err != nil {
		return nil, err
	}
	state := current.State()
	options := map[string]any{catalogOption: catalog.DefaultCatalog, schemaOption: cmp.Or(state.Database, catalog.DefaultDatabase)}
	for key, value := range state.Config {
		options[key] = value
	}
	values, err := flight.NewSessionOptionValues(options)
	return &flight.GetSessionOptionsResult{SessionOptions: values}, err
}

func (s *service) CloseSession(ctx context.Context, _ *flight.CloseSessionRequest) (*flight.CloseSessionResult, error) {
	c := callOf(ctx)
	if found, _, _ := s.sessions.find(c.caller, c.cookie, false); found != nil {
		s.sessions.changed.Remove(c.caller, found.name)
	}
	c.setCookie = s.sessions.newCookie()
	return &flight.CloseSessionResult{Status: flight.CloseSessionResultClosed}, nil
}
