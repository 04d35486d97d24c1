package flight

import (
	"cmp"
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

// admit returns the context of a call with its caller. It runs before any message of the call is read.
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
	caller, err := s.Tokens.Identify(tokenOf(ctx))
	if err != nil {
		s.Refused()
		return nil, status.Errorf(codes.Unauthenticated, "%v; a driver takes the token as the password of any user", err)
	}
	return auth.With(ctx, caller), nil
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
	token := ""
	if c.service.Tokens != nil {
		token = tokenOf(stream.Context())
	}
	if err := stream.SendHeader(metadata.Pairs("authorization", "Bearer "+cmp.Or(token, "anonymous"))); err != nil {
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
