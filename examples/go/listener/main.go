// Listener prints a packing slip for each of a pull endpoint's order.placed events.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"postern.example/sdk/postern"
	"postern.example/sdk/posternv1"
)

// pack may see a delivery twice. The second time, it has the same DeliveryId.
func pack(_ context.Context, delivery *posternv1.ClaimedDelivery) error {
	var placed struct {
		Order int    `json:"order"`
		Item  string `json:"item"`
	}
	if err := json.Unmarshal([]byte(delivery.Payload), &placed); err != nil {
		return err
	}
	_, err := fmt.Printf("order %d: pack %s for %s\n", placed.Order, placed.Item, delivery.Tenant)
	return err
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: listener ENDPOINT_ID")
	}
	client, err := postern.NewClient(postern.Config{})
	if err != nil {
		log.Fatal(err)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := client.Listen(ctx, os.Args[1], pack, postern.ListenOptions{}); err != nil {
		log.Fatal(err)
	}
}
