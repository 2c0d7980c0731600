-- Numbers follow age, so the walk ends at the first chunk that holds a young one.
-- returns: deleted bigint, more boolean, last bigint
WITH walked AS MATERIALIZED (
  SELECT ctid, number, began_at < @cutoff::timestamptz AS dead FROM answers
  WHERE number > @after::bigint ORDER BY number LIMIT @limit::bigint
), deleted AS (
  DELETE FROM answers WHERE @deletes::boolean AND ctid = ANY (ARRAY(SELECT ctid FROM walked WHERE dead))
)
SELECT count(*) AS deleted, count(*) = @limit AS more, max(number) AS last FROM walked WHERE dead
