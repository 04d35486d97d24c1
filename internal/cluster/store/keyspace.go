package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	"google.golang.org/protobuf/proto"
)

// Keyspace holds named records that outlast the process. Each durable store is written once, on top of it.
// A name is made of letters, digits and "-_%.", and does not start with a dot.
type Keyspace interface {
	// Put adds or replaces a record, atomically and durably. After an error, the keyspace has either record.
	Put(ctx context.Context, name string, record []byte) error
	// Get returns a record and, for messages, the file or key that holds it. If there is none, the error is fs.ErrNotExist.
	Get(ctx context.Context, name string) (record []byte, place string, err error)
	// Remove does nothing if there is no such record.
	Remove(ctx context.Context, name string) error
	// List returns the names that start with a prefix, in order.
	List(ctx context.Context, prefix string) ([]string, error)
}

// Load returns the payload of a record of this kind, or fs.ErrNotExist.
func (k Kind) Load(ctx context.Context, keyspace Keyspace, name string) (payload []byte, place string, err error) {
	record, place, err := keyspace.Get(ctx, name)
	if err == nil {
		payload, err = k.Unseal(record, place)
	}
	return payload, place, err
}

// Discard removes a record of this kind, unless it is unreadable.
func (k Kind) Discard(ctx context.Context, keyspace Keyspace, name string) error {
	if _, _, err := k.Load(ctx, keyspace, name); unlessMissing(err) != nil {
		return err
	}
	return keyspace.Remove(ctx, name)
}

func (k Kind) putMessage(ctx context.Context, keyspace Keyspace, name string, message proto.Message) error {
	payload, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	if err != nil {
		return fmt.Errorf("cannot encode the %s %s: %w", k, name, err)
	}
	return keyspace.Put(ctx, name, k.Seal(payload))
}

// loadMessage decodes a record into message. belongs then reports whether that is what the name stands for.
func (k Kind) loadMessage(ctx context.Context, keyspace Keyspace, name string, message proto.Message, belongs func() bool) error {
	payload, place, err := k.Load(ctx, keyspace, name)
	if err != nil {
		return err
	}
	if err := proto.Unmarshal(payload, message); err != nil {
		return k.Damaged(place, err.Error())
	}
	if !belongs() {
		return k.Damaged(place, "it was written under another name")
	}
	return nil
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// escape spells a job's id as a name without dots.
func escape(jobID string) string {
	var name strings.Builder
	for _, c := range []byte(jobID) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_' {
			name.WriteByte(c)
		} else {
			fmt.Fprintf(&name, "%%%02X", c)
		}
	}
	return name.String()
}

// unescape reports false for a name that escape cannot have made, and so is not the store's.
func unescape(name string) (jobID string, ok bool) {
	jobID, err := url.PathUnescape(name)
	return jobID, err == nil && escape(jobID) == name
}
