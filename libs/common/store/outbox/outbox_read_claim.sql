-- Every tenant's first event comes before any tenant's second, so a batch that is cut short is
-- still fair.
-- joins: events
-- returns: id uuid, tenant_key text, ordering_key text, position bigint, type text,
--   expires_at timestamptz?, payload_bytes integer, redacted boolean, channels text[]
SELECT claimed.id, o.tenant_key, o.ordering_key, o.position, e.type, e.expires_at, e.payload_bytes, e.redacted,
       e.channels
FROM unnest(@event_ids::uuid[]) AS claimed(id),
  LATERAL (SELECT tenant_key, ordering_key, position FROM outbox
           WHERE event_id = claimed.id AND claim_token = @token::bigint LIMIT 1) o,
  LATERAL (SELECT type, expires_at, octet_length(payload) AS payload_bytes, redact IS NOT NULL AS redacted,
                  channels
           FROM events WHERE id = claimed.id LIMIT 1) e
ORDER BY row_number() OVER (PARTITION BY o.tenant_key ORDER BY o.position), random()
