package postern

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// Room for a payload of 1 MiB and its envelope.
const maxBody = 2 << 20

// ErrUnverified says that a request is forged or stale, or holds no envelope. Answer 401.
var ErrUnverified = errors.New("unverified webhook")

// An Envelope is the body of a webhook.
type Envelope struct {
	Type string `json:"type"`
	// Timestamp is when the event was emitted.
	Timestamp time.Time `json:"timestamp"`
	EventID   string    `json:"event_id"`
	// DeliveryID is the same on every attempt, so it serves to drop duplicates.
	DeliveryID string `json:"delivery_id"`
	// Sequence counts the endpoint's deliveries from 1, without gaps.
	Sequence int64  `json:"sequence"`
	Tenant   string `json:"tenant"`
	// Data is the payload as it was emitted, less any space around it.
	Data json.RawMessage `json:"data"`
}

// A Receiver verifies the webhooks of an endpoint that has the default wire profile.
type Receiver struct {
	webhook *standardwebhooks.Webhook
}

// NewReceiver takes the endpoint's secret.
func NewReceiver(secret string) (*Receiver, error) {
	webhook, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return nil, fmt.Errorf("secret: %w", err)
	}
	return &Receiver{webhook}, nil
}

// Verify needs body as it arrived, since the signature covers its bytes.
func (r *Receiver) Verify(body []byte, header http.Header) (*Envelope, error) {
	if err := r.webhook.Verify(body, header); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnverified, err)
	}
	var envelope Envelope
	if json.Unmarshal(body, &envelope) != nil || envelope.DeliveryID == "" || envelope.Data == nil {
		return nil, fmt.Errorf("%w: the body is not Postern's envelope", ErrUnverified)
	}
	return &envelope, nil
}

// VerifyRequest reads the request's body, up to the most that Postern sends, and verifies it.
func (r *Receiver) VerifyRequest(request *http.Request) (*Envelope, error) {
	body, err := io.ReadAll(io.LimitReader(request.Body, maxBody))
	if err != nil {
		return nil, err
	}
	return r.Verify(body, request.Header)
}
