-- The endpoints that have a delivery of an event, and the live ones that have one of @tenant_keys.
-- joins: deliveries
-- returns: endpoint_id bigint
(SELECT endpoint_id FROM deliveries WHERE event_id = ANY (ARRAY[@event_id::uuid]) AND endpoint_id > @after::bigint
 ORDER BY event_id, endpoint_id LIMIT @limit::bigint)
UNION
SELECT endpoint.id FROM unnest(@tenant_keys::text[]) AS wanted(tenant_key),
  LATERAL (SELECT id FROM endpoints
           WHERE tenant_key = ANY (ARRAY[wanted.tenant_key]) AND id > @after AND deleted_at IS NULL
           ORDER BY tenant_key, id LIMIT @limit) endpoint
ORDER BY 1 LIMIT @limit
