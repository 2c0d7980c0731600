-- A tenant's live endpoints beyond a bookmark. One of the two branches runs.
-- returns: id bigint
(SELECT id FROM endpoints
 WHERE NOT @newest_first::boolean AND tenant_key = @tenant_key::text AND deleted_at IS NULL
   AND (created_at, id) > (@after_time::timestamptz, @after_id::bigint)
 ORDER BY created_at, id LIMIT @limit::bigint)
UNION ALL
(SELECT id FROM endpoints
 WHERE @newest_first AND tenant_key = @tenant_key AND deleted_at IS NULL
   AND (created_at, id) < (@after_time, @after_id)
 ORDER BY created_at DESC, id DESC LIMIT @limit)
