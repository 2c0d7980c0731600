-- @after is the last minute that was passed, in seconds since 1970. A chunk takes whole minutes.
-- returns: deleted bigint, more boolean, last bigint
WITH span AS MATERIALIZED (
  SELECT max(minute) AS last, count(*) = @limit::bigint AS more
  FROM (SELECT minute FROM traffic WHERE minute > to_timestamp(@after::bigint) AND minute < @cutoff::timestamptz
        ORDER BY minute LIMIT @limit) first
), dead AS MATERIALIZED (
  SELECT ctid FROM traffic WHERE minute > to_timestamp(@after) AND minute <= (SELECT last FROM span)
), deleted AS (
  DELETE FROM traffic WHERE @deletes::boolean AND ctid = ANY (ARRAY(TABLE dead))
)
SELECT (SELECT count(*) FROM dead) AS deleted, more, extract(epoch FROM last)::bigint AS last FROM span
