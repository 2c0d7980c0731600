// Package statement writes the SQL that emits. Every value is bound as text, so no driver's
// conversions can alter it.
package statement

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"postern.example/sdk/posternv1"
)

var (
	schemaName   = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)
	arrayEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
)

// Schema returns the quoted name of Postern's schema. Empty means the default.
func Schema(name string) (string, error) {
	name = cmp.Or(name, "postern")
	if !schemaName.MatchString(name) {
		return "", errors.New("schema: must be of a-z, 0-9 and _, and not begin with a digit")
	}
	return `"` + name + `"`, nil
}

// Postgres returns a query that selects the event's id.
func Postgres(event *posternv1.EmitRequest, environment, schema string) (sql string, values []any, err error) {
	if schema, err = Schema(schema); err != nil {
		return "", nil, err
	}
	var arguments []string
	for i, c := range columns(event, environment, time.RFC3339Nano, postgresArray) {
		arguments = append(arguments, fmt.Sprintf("%s => $%d::text%s", c.name, i+1, c.cast))
		values = append(values, c.value)
	}
	return fmt.Sprintf("SELECT %s.emit(%s)", schema, strings.Join(arguments, ", ")), values, nil
}

// MySQL returns a statement that inserts the event under the given id.
func MySQL(event *posternv1.EmitRequest, environment, eventID string) (sql string, values []any) {
	names, marks, values := "event_id", "?", []any{eventID}
	for _, c := range columns(event, environment, "2006-01-02 15:04:05.000000", jsonArray) {
		names, marks, values = names+", "+c.name, marks+", ?", append(values, c.value)
	}
	return fmt.Sprintf("INSERT INTO postern_outbox (%s) VALUES (%s)", names, marks), values
}

// NewEventID makes one as Postern does: the time in microseconds, and then 72 random bits.
func NewEventID() string {
	var random [9]byte
	rand.Read(random[:])
	return fmt.Sprintf("evt_%014x%x", time.Now().UnixMicro(), random)
}

type column struct{ name, value, cast string }

func columns(event *posternv1.EmitRequest, environment, timeLayout string, array func([]string) string) []column {
	given := []column{{"type", event.Type, ""}, {"payload", event.Payload, ""}}
	add := func(present bool, name, value, cast string) {
		if present {
			given = append(given, column{name, value, cast})
		}
	}
	add(event.Tenant != "", "tenant", event.Tenant, "")
	add(event.IdempotencyKey != "", "idempotency_key", event.IdempotencyKey, "")
	add(event.OrderingKey != "", "ordering_key", event.OrderingKey, "")
	add(len(event.Channels) > 0, "channels", array(event.Channels), "::text[]")
	add(event.DeliverAt != nil, "deliver_at", event.DeliverAt.AsTime().Format(timeLayout), "::timestamptz")
	add(event.ExpiresAt != nil, "expires_at", event.ExpiresAt.AsTime().Format(timeLayout), "::timestamptz")
	add(len(event.Redact) > 0, "redact", array(event.Redact), "::text[]")
	add(event.Traceparent != "", "traceparent", event.Traceparent, "")
	add(environment != "", "environment", environment, "")
	return given
}

func postgresArray(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = `"` + arrayEscaper.Replace(value) + `"`
	}
	return "{" + strings.Join(quoted, ",") + "}"
}

func jsonArray(values []string) string {
	text, _ := json.Marshal(values) // Strings always marshal.
	return string(text)
}
