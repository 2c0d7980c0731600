package main

// An application's tests, as they would use the test kit. Each commits what it emits.

import (
	"os"
	"testing"

	"github.com/jackc/pgx/v5"

	"postern.example/sdk/postern"
	"postern.example/sdk/posternpgx"
	"postern.example/sdk/posterntest"
)

func TestSeesOnlyItsOwn(t *testing.T) {
	db := must(pgx.Connect(t.Context(), os.Getenv("DATABASE_URL")))
	defer db.Close(t.Context())

	for _, payload := range []string{"1", "2"} {
		t.Run(payload, func(t *testing.T) {
			emitted := posterntest.Capture(t, db)
			err := pgx.BeginFunc(t.Context(), db, func(tx pgx.Tx) error {
				_, err := posternpgx.Emit(t.Context(), tx, postern.Event{Type: "order.placed", Payload: payload})
				return err
			})
			if err != nil {
				t.Fatal(err)
			}
			if events := emitted(); len(events) != 1 || events[0].Payload != payload {
				t.Errorf("emitted %+v, want only %s", events, payload)
			}
		})
	}
}
