package main

// Turns the cases' JSON into what an application would pass, and back.

import (
	"encoding/json"
	"errors"
	"log"
	"math"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"postern.example/sdk/postern"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func input[T any]() (given T) {
	err := json.NewDecoder(os.Stdin).Decode(&given)
	return must(given, err)
}

type outcome map[string]any

func outcomeOf(result any, err error) outcome {
	if err == nil {
		return outcome{"result": result}
	}
	code, message := "", err.Error()
	if failure, ok := errors.AsType[*postern.Error](err); ok && errors.Is(err, failure.Code) {
		code, message = string(failure.Code), failure.Message
	} else if errors.Is(err, postern.ErrUnverified) {
		code = "unverified"
	}
	return outcome{"error": map[string]string{"code": code, "message": message}}
}

func tenantOf(given any) any {
	type accountID int64
	switch given := given.(type) {
	case float64:
		if given == math.Trunc(given) {
			return accountID(given)
		}
	case map[string]any:
		var id pgtype.UUID
		err := id.Scan(given["uuid"])
		return must(id, err)
	}
	return given
}

// Its fields are those of postern.Event, so that it converts to one.
type event struct {
	Type                string
	Payload             any
	Tenant              any
	IdempotencyKey      string `json:"idempotency_key"`
	OrderingKey         string `json:"ordering_key"`
	Channels            []string
	DeliverAt           time.Time `json:"deliver_at"`
	ExpiresAt           time.Time `json:"expires_at"`
	Redact              []string
	Traceparent         string
	Environment, Schema string
}

func (e event) native() postern.Event {
	e.Tenant = tenantOf(e.Tenant)
	if e.Payload == nil {
		e.Payload = struct {
			Z int64 `json:"z"`
			A []any `json:"a"`
		}{9007199254740993, []any{"<é>", nil}}
	}
	return postern.Event(e)
}
