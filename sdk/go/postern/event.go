package postern

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"postern.example/sdk/posternv1"
)

// An Event has the arguments of postern.emit() in SQL. Only Type and Payload are required.
type Event struct {
	Type string
	// A string, a []byte or a [json.RawMessage] is JSON text, and is sent as it is. Anything else is
	// marshalled.
	Payload any
	// A string, an integer, or a [fmt.Stringer] such as a UUID.
	Tenant         any
	IdempotencyKey string
	OrderingKey    string
	Channels       []string
	DeliverAt      time.Time
	ExpiresAt      time.Time
	Redact         []string
	Traceparent    string

	// These say where it goes from a transaction, by default "default" and "postern". A [Client]
	// emits where its key belongs, and refuses them.
	Environment, Schema string
}

// Request returns the event as the API's message.
func (e Event) Request() (*posternv1.EmitRequest, error) {
	payload, err := jsonText(e.Payload)
	if err != nil {
		return nil, fmt.Errorf("payload: %w", err)
	}
	var tenant string
	if e.Tenant != nil {
		if tenant, err = tenantText(e.Tenant); err != nil {
			return nil, err
		}
	}
	return &posternv1.EmitRequest{
		Type:           e.Type,
		Payload:        payload,
		Tenant:         tenant,
		IdempotencyKey: e.IdempotencyKey,
		OrderingKey:    e.OrderingKey,
		Channels:       e.Channels,
		DeliverAt:      timestamp(e.DeliverAt),
		ExpiresAt:      timestamp(e.ExpiresAt),
		Redact:         e.Redact,
		Traceparent:    e.Traceparent,
	}, nil
}

func jsonText(payload any) (string, error) {
	switch text := payload.(type) {
	case string:
		return text, nil
	case []byte:
		return string(text), nil
	case json.RawMessage:
		return string(text), nil
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(payload)
	return strings.TrimSuffix(text.String(), "\n"), err
}

func tenantText(tenant any) (string, error) {
	value := reflect.ValueOf(tenant)
	_, named := tenant.(fmt.Stringer)
	isNil := value.Kind() == reflect.Pointer && value.IsNil()
	if (named && !isNil) || value.Kind() == reflect.String || value.CanInt() || value.CanUint() {
		return fmt.Sprint(tenant), nil
	}
	return "", fmt.Errorf("tenant: must be a string, an integer or a fmt.Stringer, not %#v", tenant)
}

func timestamp(t time.Time) *timestamppb.Timestamp {
	if t.IsZero() {
		return nil
	}
	return timestamppb.New(t)
}
