-- The next chunk of endpoints for pruning. A deleted endpoint is kept for as long as any of its
-- deliveries is.
-- joins: deliveries
-- returns: id bigint, dead boolean
SELECT id, deleted_at < @cutoff::timestamptz
           AND (SELECT true FROM deliveries WHERE endpoint_id = endpoints.id ORDER BY sequence LIMIT 1) IS NULL
           AS dead
FROM endpoints WHERE id > @after::bigint ORDER BY id LIMIT @limit::bigint
