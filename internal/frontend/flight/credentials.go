package flight

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/cluster/transport"
)

// admit turns a stranger away before any message of the call is read.
func (s *service) admit(ctx context.Context, _ *tap.Info) (context.Context, error) {
	if from, ok := peer.FromContext(ctx); ok {
		if err := transport.Surplus(from.LocalAddr); err != nil {
			return nil, status.Error(codes.Unavailable, err.Error())
		}
		if err := transport.CheckUser(from.LocalAddr); err != nil {
			s.RefusedUser()
			return nil, status.Error(codes.PermissionDenied, err.Error())
		}
	}
	_, err := s.identify(ctx)
	return ctx, err
}

func (s *service) identify(ctx context.Context) (auth.Caller, error) {
	caller, err := s.Authenticate(tokenOf(ctx))
	if err != nil {
		s.Refused()
		return auth.Caller{}, status.Errorf(codes.Unauthenticated, "%v; a driver takes the token as the password of any user", err)
	}
	return caller, nil
}

// tokenOf returns a bearer token, or else the password of basic authentication, which is all that some tools can send.
func tokenOf(ctx context.Context) string {
	for _, value := range metadata.ValueFromIncomingContext(ctx, "authorization") {
		if token := auth.Bearer(value); token != "" {
			return token
		}
		if scheme, encoded, _ := strings.Cut(value, " "); strings.EqualFold(scheme, "Basic") {
			// Some clients pad it and some do not. What does not decode is no token.
			pair, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
			_, password, _ := strings.Cut(string(pair), ":")
			return password
		}
	}
	return ""
}

// Handshake gives drivers the bearer token that they expect in return for a password. Without tokens any password will do.
func (c calls) Handshake(stream flight.FlightService_HandshakeServer) error {
	token := "anonymous"
	if caller, err := c.service.identify(stream.Context()); err != nil {
		return err
	} else if caller.Name != "" {
		token = tokenOf(stream.Context())
	}
	if err := stream.SendHeader(metadata.Pairs("authorization", "Bearer "+token)); err != nil {
		return err
	}
	for {
		if _, err := stream.Recv(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := stream.Send(&flight.HandshakeResponse{}); err != nil {
			return err
		}
	}
}
