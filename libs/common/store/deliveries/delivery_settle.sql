-- A reason of 0 means that it was delivered, and then the row keeps the attempt.
UPDATE deliveries SET
  settled_at = now(), attempts = u.attempts, exhausted_reason = nullif(u.reason, 0),
  started_at = CASE WHEN u.reason = 0 THEN u.started_at END,
  duration_ms = u.duration_ms, status_code = u.status_code, response = u.response
FROM unnest(@deliveries) AS u(
    endpoint_id bigint, sequence bigint, attempts bigint, started_at timestamptz, duration_ms bigint,
    status_code bigint, response bytea, reason bigint),
  LATERAL (SELECT ctid FROM deliveries WHERE endpoint_id = u.endpoint_id AND sequence = u.sequence
           LIMIT 1) found
WHERE deliveries.ctid = found.ctid
