// Receiver verifies webhooks, and stores each in the inbox once.
package main

import (
	"cmp"
	"context"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"postern.example/sdk/postern"
)

func receive(receiver *postern.Receiver, db *pgxpool.Pool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		event, err := receiver.VerifyRequest(r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}

		// The nonce commits with the work, so a failure leaves the retry free to do both.
		const store = "INSERT INTO inbox (type, data) SELECT $1, $2 WHERE postern.accept_nonce('inbox', $3)"
		if _, err := db.Exec(r.Context(), store, event.Type, event.Data, event.DeliveryID); err != nil {
			log.Print(err)
			http.Error(w, "could not store the event", http.StatusInternalServerError)
			return
		}
		w.WriteHeader(http.StatusNoContent)
	}
}

func main() {
	receiver, err := postern.NewReceiver(os.Getenv("WEBHOOK_SECRET"))
	if err != nil {
		log.Fatalf("WEBHOOK_SECRET: %v", err)
	}
	db, err := pgxpool.New(context.Background(), os.Getenv("POSTERN_DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+cmp.Or(os.Getenv("PORT"), "8000"))
	if err != nil {
		log.Fatal(err)
	}

	http.Handle("POST /webhooks", receive(receiver, db))
	log.Printf("listening on http://%s", listener.Addr())
	server := http.Server{ReadTimeout: 15 * time.Second}
	log.Fatal(server.Serve(listener))
}
