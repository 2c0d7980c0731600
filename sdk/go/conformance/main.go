// Conformance runs the SDK for the cases in tests/sdk. tests/sdk/sdks.js describes the commands.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"postern.example/sdk/postern"
	"postern.example/sdk/posternv1"
)

func verify() (outcomes []outcome) {
	given := input[struct {
		Secret   string
		Requests []struct {
			Body    string
			Headers map[string]string
		}
	}]()
	receiver := must(postern.NewReceiver(given.Secret))
	for _, sent := range given.Requests {
		request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(sent.Body))
		for name, value := range sent.Headers {
			request.Header.Set(name, value)
		}
		var opened struct {
			*postern.Envelope
			Payload string `json:"payload"`
		}
		envelope, err := receiver.VerifyRequest(request)
		if err == nil {
			opened.Envelope, opened.Payload = envelope, string(envelope.Data)
		}
		outcomes = append(outcomes, outcomeOf(opened, err))
	}
	return outcomes
}

func listen() []outcome {
	given := input[struct {
		EndpointID  string `json:"endpoint_id"`
		HandlerURL  string `json:"handler_url"`
		Concurrency int
		LeaseMS     time.Duration `json:"lease_ms"`
	}]()
	handle := func(ctx context.Context, delivery *posternv1.ClaimedDelivery) error {
		body := bytes.NewReader(must(protojson.Marshal(delivery)))
		response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(ctx, http.MethodPost, given.HandlerURL, body)))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		failure := fmt.Errorf("answered %d", response.StatusCode)
		switch {
		case response.StatusCode == http.StatusOK:
			return nil
		case response.StatusCode == http.StatusGone:
			return fmt.Errorf("%w: %w", postern.ErrReject, failure)
		case delivery.Attempt > 1:
			panic(failure) // So that both ways of failing are tried.
		}
		return failure
	}

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	options := postern.ListenOptions{Concurrency: given.Concurrency, Lease: given.LeaseMS * time.Millisecond}
	if err := must(postern.NewClient(postern.Config{})).Listen(ctx, given.EndpointID, handle, options); err != nil {
		log.Fatal(err)
	}
	return nil
}

func main() {
	commands := map[string]func() []outcome{"transact": transact, "call": call, "verify": verify, "listen": listen}
	fmt.Printf("%s\n", must(json.Marshal(commands[os.Args[1]]())))
}
