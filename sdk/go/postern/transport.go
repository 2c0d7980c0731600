package postern

// Calls in the Connect protocol's unary form, and when to try one again.

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	random "math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

const (
	protoType  = "application/proto"
	firstDelay = 250 * time.Millisecond
	maxDelay   = 30 * time.Second
)

var defaultHTTPClient = &http.Client{
	// Go's own default keeps two connections, and for longer than the server's 75 seconds.
	Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 100, IdleConnTimeout: time.Minute},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// For the answers of a proxy in front of Postern, which have no code.
var codeByStatus = map[int]Code{
	http.StatusTooManyRequests:    ResourceExhausted,
	http.StatusBadGateway:         Unavailable,
	http.StatusServiceUnavailable: Unavailable,
	http.StatusGatewayTimeout:     DeadlineExceeded,
}

// send gives every try the same idempotency key, so only one of them takes effect.
func (c *Client) send(ctx context.Context, path string, body []byte) ([]byte, error) {
	if c.refusal != nil {
		return nil, c.refusal
	}
	header := c.header()
	for attempt, backoff := 1, firstDelay; ; attempt, backoff = attempt+1, min(2*backoff, maxDelay) {
		answer, retryAfter, err := c.try(ctx, path, header, body)
		if err == nil {
			return answer, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if !transient(err) || attempt >= c.config.Attempts {
			return nil, err
		}
		if !sleep(ctx, min(max(backoff-random.N(backoff/2), retryAfter), maxDelay)) {
			return nil, ctx.Err()
		}
	}
}

func (c *Client) header() http.Header {
	header := http.Header{
		"Authorization":   {"Bearer " + c.config.APIKey},
		"Content-Type":    {protoType},
		"Idempotency-Key": {rand.Text()},
	}
	if c.tenant != nil {
		// A release that would ignore the tenant refuses this scheme.
		header.Set("Authorization", "Narrowed "+c.config.APIKey)
		header.Set("Postern-Tenant-Bin", base64.StdEncoding.EncodeToString([]byte(*c.tenant)))
	}
	return header
}

func (c *Client) try(ctx context.Context, path string, header http.Header, body []byte) (answer []byte, retryAfter time.Duration, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.config.URL+"/postern.v1."+path, bytes.NewReader(body))
	if err != nil {
		return nil, 0, err
	}
	request.Header = header.Clone()

	response, err := c.config.HTTPClient.Do(request)
	if err == nil {
		defer response.Body.Close()
		answer, err = io.ReadAll(response.Body)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, 0, &Error{DeadlineExceeded, err.Error(), err}
	case err != nil:
		return nil, 0, &Error{Unavailable, err.Error(), err}
	case response.StatusCode == http.StatusOK && response.Header.Get("Content-Type") == protoType:
		return answer, 0, nil
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return nil, time.Duration(seconds) * time.Second, errorIn(response.StatusCode, answer)
}

func errorIn(status int, body []byte) *Error {
	var told Error
	if json.Unmarshal(body, &told) == nil && told.Code != "" {
		return &told
	}
	message := fmt.Sprintf("HTTP %d, and not an answer of Postern's", status)
	return &Error{Code: cmp.Or(codeByStatus[status], Unknown), Message: message}
}

func transient(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Transient()
}

// sleep returns false if ctx ends first.
func sleep(ctx context.Context, delay time.Duration) bool {
	select {
	case <-time.After(delay):
		return true
	case <-ctx.Done():
		return false
	}
}
