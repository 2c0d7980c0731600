// Emit-rpc emits order.shipped through the API. After a failure, run it again: it makes no second event.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strconv"

	"postern.example/sdk/postern"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: emit-rpc TENANT ORDER_NUMBER")
	}
	order, err := strconv.Atoi(os.Args[2])
	if err != nil {
		log.Fatalf("ORDER_NUMBER: %v", err)
	}
	client, err := postern.NewClient(postern.Config{})
	if err != nil {
		log.Fatal(err)
	}

	eventID, err := client.Emit(context.Background(), postern.Event{
		Type:           "order.shipped",
		Payload:        map[string]int{"order": order},
		Tenant:         os.Args[1],
		IdempotencyKey: fmt.Sprintf("order-%d-shipped", order),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(eventID)
}
