-- Every tenant's first event comes before any tenant's second, so a batch that is cut short is
-- still fair.
-- joins: event_types, events
-- returns: id uuid, tenant_key text, ordering_key text, position bigint, type text,
--   expires_at timestamptz?, payload_bytes integer, redacted boolean, channels text[],
--   has_rules boolean
SELECT claimed.id, o.tenant_key, o.ordering_key, o.position, e.type, e.expires_at, e.payload_bytes, e.redacted,
       e.channels,
       CASE WHEN (SELECT true FROM event_types WHERE name >= '' AND {{catalog/is_inspected}} LIMIT 1)
            THEN (SELECT true FROM event_types WHERE name = e.type AND environment = e.environment
                    AND {{catalog/is_inspected}} LIMIT 1) IS NOT NULL
            ELSE false END AS has_rules
FROM unnest(@event_ids::uuid[]) AS claimed(id),
  LATERAL (SELECT tenant_key, ordering_key, position FROM outbox
           WHERE event_id = claimed.id AND claim_token = @token::bigint LIMIT 1) o,
  LATERAL (SELECT type, expires_at, octet_length(payload) AS payload_bytes, redact IS NOT NULL AS redacted,
                  channels, environment
           FROM events WHERE id = claimed.id LIMIT 1) e
ORDER BY row_number() OVER (PARTITION BY o.tenant_key ORDER BY o.position), random()
