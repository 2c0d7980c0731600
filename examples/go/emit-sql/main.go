// Emit-sql places an order and emits order.placed, in one transaction.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/jackc/pgx/v5"

	"postern.example/sdk/postern"
	"postern.example/sdk/posternpgx"
)

func placeOrder(ctx context.Context, db *pgx.Conn, tenant, item string) (eventID string, err error) {
	err = pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		var order int
		const insert = "INSERT INTO orders (tenant, item) VALUES ($1, $2) RETURNING id"
		if err := tx.QueryRow(ctx, insert, tenant, item).Scan(&order); err != nil {
			return err
		}
		payload := map[string]any{"order": order, "item": item}
		eventID, err = posternpgx.Emit(ctx, tx, postern.Event{Type: "order.placed", Payload: payload, Tenant: tenant})
		return err
	})
	return eventID, err
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: emit-sql TENANT ITEM")
	}
	ctx := context.Background()
	db, err := pgx.Connect(ctx, os.Getenv("POSTERN_DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close(ctx)

	eventID, err := placeOrder(ctx, db, os.Args[1], os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(eventID)
}
