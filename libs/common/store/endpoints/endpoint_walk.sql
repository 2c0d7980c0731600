-- Live endpoints from a bookmark on: those with one of @tenant_keys or, if there are none, all of
-- the environment's.
-- returns: created_at timestamptz, id bigint
(SELECT created_at, id FROM endpoints
 WHERE cardinality(@tenant_keys::text[]) = 0 AND environment = @environment::text
   AND (created_at, id) >= (@from_time::timestamptz, @from_id::bigint) AND deleted_at IS NULL
 ORDER BY created_at, id LIMIT @limit::bigint)
UNION ALL
SELECT endpoint.* FROM unnest(@tenant_keys) AS wanted(tenant_key),
  LATERAL (SELECT created_at, id FROM endpoints
           WHERE tenant_key = wanted.tenant_key
             AND (created_at, id) >= (@from_time, @from_id) AND deleted_at IS NULL
           ORDER BY created_at, id LIMIT @limit) endpoint
ORDER BY 1, 2 LIMIT @limit
