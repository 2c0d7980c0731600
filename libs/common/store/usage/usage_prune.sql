-- A day's counts start to age when it ends. @after counts days since 1970, and stays on a day until
-- that is empty. A dry run counts a whole day at once. A day's totals go with its first chunk.
-- returns: deleted bigint, more boolean, last integer
WITH next AS (
  SELECT day FROM usage
  WHERE day >= date '1970-01-01' + least(@after::bigint, 1e6)::integer AND day < @cutoff::timestamptz::date
  ORDER BY day LIMIT 1
), deleted AS (
  DELETE FROM usage
  WHERE @deletes::boolean AND ctid = ANY (ARRAY(
    SELECT ctid FROM usage WHERE day = (SELECT day FROM next) LIMIT @limit::bigint))
  RETURNING 1
), their_totals AS (
  DELETE FROM usage_totals WHERE @deletes AND day <= (SELECT day FROM next)
)
SELECT CASE WHEN @deletes THEN (SELECT count(*) FROM deleted)
            ELSE (SELECT count(*) FROM usage WHERE day = next.day) END AS deleted,
       true AS more, day - date '1970-01-01' + (NOT @deletes)::integer AS last
FROM next
