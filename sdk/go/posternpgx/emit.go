// Package posternpgx emits events in pgx's transactions.
package posternpgx

import (
	"context"

	"github.com/jackc/pgx/v5"

	"postern.example/sdk/internal/statement"
	"postern.example/sdk/postern"
)

// Emit writes an event in the transaction, and returns the event's id. What the database refuses
// comes back as pgx's own error.
func Emit(ctx context.Context, tx pgx.Tx, event postern.Event) (eventID string, err error) {
	request, err := event.Request()
	if err != nil {
		return "", err
	}
	query, values, err := statement.Postgres(request, event.Environment, event.Schema)
	if err != nil {
		return "", err
	}
	err = tx.QueryRow(ctx, query, values...).Scan(&eventID)
	return eventID, err
}
