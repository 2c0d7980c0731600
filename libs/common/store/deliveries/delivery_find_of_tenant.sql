-- joins: endpoints
-- returns: event_id uuid, endpoint_id bigint, sequence bigint
SELECT d.* FROM endpoints e,
  LATERAL (SELECT event_id, endpoint_id, sequence FROM deliveries WHERE endpoint_id = e.id
           ORDER BY sequence LIMIT @limit::bigint) d
WHERE e.tenant_key = @tenant_key::text
LIMIT @limit
