-- A deleted endpoint is kept for as long as any of its deliveries is.
-- joins: deliveries
-- returns: id bigint
SELECT id FROM endpoints
WHERE id > @after::bigint AND deleted_at < @cutoff::timestamptz
  AND (SELECT true FROM deliveries WHERE endpoint_id = endpoints.id ORDER BY sequence LIMIT 1) IS NULL
ORDER BY id LIMIT @limit::bigint
