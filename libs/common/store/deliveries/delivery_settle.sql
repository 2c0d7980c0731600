-- A reason of 0 means that it was delivered, and then the row keeps the attempt.
UPDATE deliveries SET
  settled_at = now(), attempts = u.attempts, exhausted_reason = nullif(u.reason, 0),
  started_at = CASE WHEN u.reason = 0 THEN u.started_at END,
  duration_ms = u.duration_ms, status_code = u.status_code, response = u.response,
  response_headers = nullif(u.response_headers, ''),
  transformed = CASE WHEN u.redacted AND transformed IS NOT NULL THEN '' ELSE transformed END
FROM unnest(@deliveries) AS u(
    endpoint_id bigint, sequence bigint, attempts bigint, started_at timestamptz, duration_ms bigint,
    status_code bigint, response bytea, response_headers bytea, reason bigint, redacted boolean),
  LATERAL (SELECT ctid FROM deliveries WHERE endpoint_id = u.endpoint_id AND sequence = u.sequence
           LIMIT 1) found
WHERE deliveries.ctid = found.ctid
