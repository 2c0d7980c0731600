-- How many of an endpoint's first ready entries come before one that has failed.
-- returns: count bigint, clock timestamptz
SELECT coalesce(min(n) FILTER (WHERE failed) - 1, count(*)) AS count, clock_timestamp() AS clock
FROM (SELECT attempts > earlier_attempts AS failed, row_number() OVER (ORDER BY sequence) AS n FROM queue
      WHERE stage = 'ready' AND endpoint_id = @endpoint_id::bigint AND sequence >= @head::bigint
      ORDER BY sequence LIMIT @limit::bigint) front
