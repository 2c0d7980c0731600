package postern

import (
	"context"
	"database/sql"

	"postern.example/sdk/internal/statement"
)

// Emit writes an event in a PostgreSQL transaction, and returns the event's id. What the database
// refuses comes back as the driver's own error.
func Emit(ctx context.Context, tx *sql.Tx, event Event) (eventID string, err error) {
	request, err := event.Request()
	if err != nil {
		return "", err
	}
	query, values, err := statement.Postgres(request, event.Environment, event.Schema)
	if err != nil {
		return "", err
	}
	err = tx.QueryRowContext(ctx, query, values...).Scan(&eventID)
	return eventID, err
}

// EmitMySQL is [Emit] for a MySQL or MariaDB source.
func EmitMySQL(ctx context.Context, tx *sql.Tx, event Event) (eventID string, err error) {
	request, err := event.Request()
	if err != nil {
		return "", err
	}
	eventID = statement.NewEventID()
	insert, values := statement.MySQL(request, event.Environment, eventID)
	if _, err := tx.ExecContext(ctx, insert, values...); err != nil {
		return "", err
	}
	return eventID, nil
}
