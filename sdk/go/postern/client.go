package postern

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"postern.example/sdk/posternv1"
)

// A Config has a default for each field that is zero.
type Config struct {
	// URL is admin's HTTP port. It defaults to POSTERN_CONSOLE_URL.
	URL string
	// APIKey defaults to POSTERN_API_KEY.
	APIKey string
	// Timeout is for each try. The default, 65 seconds, outlasts the server's own limit.
	Timeout time.Duration
	// Attempts is how often to try a call that fails for a transient cause. It defaults to 5.
	Attempts int
	// HTTPClient is for a proxy, a private authority or a client certificate.
	HTTPClient *http.Client
}

// A Client has every public call of Postern's API. Goroutines may share one.
type Client struct {
	config Config
	tenant *string
	// What every call returns, if Tenant was misused.
	refusal error
}

// NewClient makes no call, and fails only for a missing or malformed URL or key.
func NewClient(config Config) (*Client, error) {
	config.URL = strings.TrimSuffix(cmp.Or(config.URL, os.Getenv("POSTERN_CONSOLE_URL")), "/")
	config.APIKey = strings.TrimSpace(cmp.Or(config.APIKey, os.Getenv("POSTERN_API_KEY")))
	config.Timeout = cmp.Or(config.Timeout, 65*time.Second)
	config.Attempts = cmp.Or(config.Attempts, 5)
	config.HTTPClient = cmp.Or(config.HTTPClient, defaultHTTPClient)
	if !strings.HasPrefix(config.URL, "http://") && !strings.HasPrefix(config.URL, "https://") {
		return nil, errors.New("URL: give an http or https URL, or set POSTERN_CONSOLE_URL")
	}
	if config.APIKey == "" {
		return nil, errors.New("APIKey: give one, or set POSTERN_API_KEY")
	}
	// net/http would refuse the header, which looks like an outage.
	if strings.ContainsFunc(config.APIKey, func(r rune) bool { return r < '!' || r > '~' }) {
		return nil, errors.New("APIKey: must be one word of ASCII")
	}
	return &Client{config: config}, nil
}

// Tenant returns a client that can reach only this tenant's things. It takes what [Event.Tenant] does.
func (c *Client) Tenant(tenant any) *Client {
	name, err := tenantText(tenant)
	if err == nil && c.tenant != nil && *c.tenant != name {
		err = &Error{Code: PermissionDenied, Message: "tenant: this client acts for another"}
	}
	return &Client{config: c.config, tenant: &name, refusal: cmp.Or(c.refusal, err)}
}

// Emit stores an event and returns its id. Unlike the function [Emit], it joins no transaction.
func (c *Client) Emit(ctx context.Context, event Event) (eventID string, err error) {
	request, err := emitRequest(event)
	if err != nil {
		return "", err
	}
	response, err := unary[*posternv1.EmitResponse](ctx, c, "EventService/Emit", request)
	return response.GetEventId(), err
}

// EmitBatch stores up to 1,000 events, all or none, in the order given.
func (c *Client) EmitBatch(ctx context.Context, events []Event) (*posternv1.EmitBatchResponse, error) {
	batch := &posternv1.EmitBatchRequest{}
	for i, event := range events {
		request, err := emitRequest(event)
		if err != nil {
			return nil, fmt.Errorf("events[%d].%w", i, err)
		}
		batch.Events = append(batch.Events, request)
	}
	return unary[*posternv1.EmitBatchResponse](ctx, c, "EventService/EmitBatch", batch)
}

func emitRequest(event Event) (*posternv1.EmitRequest, error) {
	if event.Environment != "" || event.Schema != "" {
		return nil, errors.New("environment: a client emits where its key belongs, so give neither it nor a schema")
	}
	return event.Request()
}
