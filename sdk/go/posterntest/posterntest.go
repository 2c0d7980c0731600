// Package posterntest shows a test what its code has emitted, with no Postern service running.
//
// The test's database needs the SQL of `postern migrate --print --test-kit`. Each function's db is a
// pool, a connection or a transaction, of pgx or of database/sql.
package posterntest

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"postern.example/sdk/internal/statement"
)

// An Event is one that was emitted. What it was not given is zero.
type Event struct {
	ID             string    `json:"id"`
	Environment    string    `json:"environment"`
	Tenant         string    `json:"tenant"`
	Type           string    `json:"type"`
	Payload        string    `json:"payload"`
	Channels       []string  `json:"channels"`
	IdempotencyKey string    `json:"idempotency_key"`
	OrderingKey    string    `json:"ordering_key"`
	DeliverAt      time.Time `json:"deliver_at,omitzero"`
	ExpiresAt      time.Time `json:"expires_at,omitzero"`
	Redact         []string  `json:"redact"`
	Traceparent    string    `json:"traceparent"`
}

// Emitted returns the events that db can see, oldest first. Those of its open transaction are among them.
func Emitted(ctx context.Context, db any) ([]Event, error) { return Schema("").Emitted(ctx, db) }

// Reset forgets every event, as part of any transaction that db has open.
func Reset(ctx context.Context, db any) error { return Schema("").Reset(ctx, db) }

// Capture is for the start of a test. It resets, and gives a function that returns what was emitted since.
func Capture(t testing.TB, db any) func() []Event {
	t.Helper()
	return Schema("").Capture(t, db)
}

// A Schema has this package's functions, for an installation whose schema has another name.
type Schema string

// Emitted is as [Emitted].
func (s Schema) Emitted(ctx context.Context, db any) (events []Event, err error) {
	text, err := s.query(ctx, db, "SELECT coalesce(json_agg(e), '[]')::text FROM %s.emitted e")
	if err == nil {
		err = json.Unmarshal([]byte(text.String), &events)
	}
	return events, err
}

// Reset is as [Reset].
func (s Schema) Reset(ctx context.Context, db any) error {
	_, err := s.query(ctx, db, "SELECT %s.reset()::text")
	return err
}

// Capture is as [Capture].
func (s Schema) Capture(t testing.TB, db any) func() []Event {
	t.Helper()
	if err := s.Reset(t.Context(), db); err != nil {
		t.Fatal(err)
	}
	return func() []Event {
		t.Helper()
		events, err := s.Emitted(t.Context(), db)
		if err != nil {
			t.Fatal(err)
		}
		return events
	}
}

type pgxQuerier interface {
	QueryRow(context.Context, string, ...any) pgx.Row
}

type sqlQuerier interface {
	QueryRowContext(context.Context, string, ...any) *sql.Row
}

func (s Schema) query(ctx context.Context, db any, format string) (text sql.NullString, err error) {
	schema, err := statement.Schema(string(s))
	if err != nil {
		return text, err
	}
	switch db := db.(type) {
	case pgxQuerier:
		err = db.QueryRow(ctx, fmt.Sprintf(format, schema)).Scan(&text)
	case sqlQuerier:
		err = db.QueryRowContext(ctx, fmt.Sprintf(format, schema)).Scan(&text)
	default:
		err = fmt.Errorf("db: must be of pgx or database/sql, not %T", db)
	}
	return text, err
}
