-- returns: deleted bigint, more boolean, last bigint
WITH dead AS MATERIALIZED (
  SELECT id FROM api_keys WHERE id > @after::bigint AND least(revoked_at, expires_at) < @cutoff::timestamptz
  ORDER BY id LIMIT @limit::bigint
), deleted AS (
  DELETE FROM api_keys WHERE @deletes::boolean AND id = ANY (ARRAY(TABLE dead))
)
SELECT count(*) AS deleted, count(*) = @limit AS more, max(id) AS last FROM dead
