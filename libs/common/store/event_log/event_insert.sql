-- Returns a row for each event, in order. It applies the catalogue as emit() does, and lets
-- Postern's system events pass. An event's channels come between commas, and a nil id means a new one.
-- Events that are not to be `sent` are stored whatever their type, and get no outbox rows.
-- joins: catalogs, event_types
-- returns: id uuid, fresh boolean, refused boolean
WITH given AS MATERIALIZED (
  SELECT coalesce(nullif(u.id, '00000000-0000-0000-0000-000000000000'), new_event_id()) AS id,
         n, environment, tenant, type, payload,
         @sent::boolean AND coalesce(catalog.strict, false) AND listed.redact IS NULL
           AND NOT starts_with(type, 'postern.') AS refused,
         nullif(idempotency_key, '') AS idempotency_key, nullif(ordering_key, '') AS ordering_key,
         nullif(deliver_at, 'infinity') AS deliver_at, nullif(expires_at, 'infinity') AS expires_at,
         nullif(CASE WHEN asked.redact @> listed.redact THEN asked.redact ELSE asked.redact || listed.redact END, '{}')
           AS redact,
         nullif(traceparent, '') AS traceparent, string_to_array(nullif(channels, ''), ',') AS channels,
         nullif(call, '') AS call, nullif(source, '') AS source
  FROM unnest(@events) WITH ORDINALITY AS u(
    environment text, tenant text, type text, payload text, idempotency_key text, ordering_key text,
    deliver_at timestamptz, expires_at timestamptz, pointers text, traceparent text, channels text,
    call bytea, source text, id uuid, n),
    LATERAL (SELECT CASE WHEN pointers <> '' THEN ARRAY(SELECT json_array_elements_text(pointers::json)) END
                    AS redact OFFSET 0) asked
    LEFT JOIN LATERAL (SELECT refuse_unknown_types AS strict FROM catalogs
                       WHERE environment = u.environment LIMIT 1) catalog ON true
    LEFT JOIN LATERAL (SELECT redact FROM event_types
                       WHERE environment = u.environment AND name = u.type LIMIT 1) listed ON true
), stored AS (
  INSERT INTO events (id, deliver_at, expires_at, environment, tenant, type, idempotency_key,
                      ordering_key, traceparent, redact, payload, channels, call, source)
  SELECT id, deliver_at, expires_at, environment, tenant, type, idempotency_key,
         ordering_key, traceparent, redact, payload, channels, call, source
  -- Two batches with the same keys in opposite orders would deadlock.
  FROM given WHERE NOT refused ORDER BY environment COLLATE "C", tenant COLLATE "C", idempotency_key COLLATE "C", n
  ON CONFLICT (environment, tenant, idempotency_key) WHERE idempotency_key IS NOT NULL DO NOTHING
  RETURNING id
), outcomes AS MATERIALIZED (
  SELECT id, n, environment, tenant, ordering_key, deliver_at, refused, id IN (SELECT id FROM stored) AS fresh
  FROM given
), queued AS (
  {{outbox/enqueue: outcomes WHERE fresh AND @sent ORDER BY n}}
)
SELECT id, fresh, refused FROM outcomes ORDER BY n
