-- Leases up to `count` ready entries of each endpoint, from the sequence `head` on, and stops at an
-- endpoint's first entry that begins past its `bytes`.
--
-- Endpoints share @max_bytes evenly. Each gives a run of its first entries, so one whose next
-- payload is too large gives none, and is in nobody's way.
-- joins: events
-- returns: endpoint_id bigint, sequence bigint, redacted boolean, event_id uuid,
--   bare_payload boolean, event_id_as_id boolean, type text, tenant text, idempotency_key text,
--   ordering_key text, traceparent text, payload text, attempts integer, payload_bytes integer,
--   expired boolean, ordered boolean
WITH offered AS (
  SELECT entry.ctid, entry.cost, entry.run_bytes, quota.n
  FROM unnest(@quotas) WITH ORDINALITY AS quota(
    id bigint, head bigint, count bigint, bytes bigint, n),
    LATERAL (SELECT ctid, payload_bytes + 1024 AS cost,
                    sum(payload_bytes + 1024) OVER (ORDER BY sequence ROWS UNBOUNDED PRECEDING) AS run_bytes
             FROM queue WHERE stage = 'ready' AND endpoint_id = quota.id AND sequence >= quota.head
             ORDER BY sequence LIMIT quota.count) entry
  WHERE entry.run_bytes <= @max_bytes::bigint AND entry.run_bytes - entry.cost < quota.bytes
), leased AS (
  UPDATE queue SET stage = 'leased', token = @token::bigint, leased_at = now(),
    lease_ends_at = now() + @length::interval
  WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM (SELECT ctid, sum(cost) OVER (ORDER BY run_bytes, n ROWS UNBOUNDED PRECEDING) AS bytes
                      FROM offered) running
    WHERE bytes <= @max_bytes))
  RETURNING endpoint_id, sequence, redacted, event_id, bare_payload, event_id_as_id, payload_bytes, expires_at,
            attempts, line
)
SELECT endpoint_id, sequence, redacted, event_id, bare_payload, event_id_as_id, event.*,
       attempts, payload_bytes, expires_at <= now() AS expired, line IS NOT NULL AS ordered
FROM (SELECT * FROM leased ORDER BY endpoint_id, sequence OFFSET 0) entry,
  LATERAL (SELECT type, tenant, idempotency_key, ordering_key, traceparent, payload FROM events
           WHERE id = entry.event_id LIMIT 1) event
