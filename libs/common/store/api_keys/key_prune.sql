-- returns: deleted bigint, more boolean, last bigint
WITH walked AS MATERIALIZED (
  SELECT id, least(revoked_at, expires_at) < @cutoff::timestamptz AS dead FROM api_keys
  WHERE id > @after::bigint ORDER BY id LIMIT @limit::bigint
), deleted AS (
  DELETE FROM api_keys WHERE @deletes::boolean AND id = ANY (ARRAY(SELECT id FROM walked WHERE dead))
)
SELECT count(*) FILTER (WHERE dead) AS deleted, count(*) = @limit AS more, max(id) AS last FROM walked
