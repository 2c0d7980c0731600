-- returns: name text, environment text, seen_at timestamptz, drained_at timestamptz?, error text,
--   backlog bigint, oldest_at timestamptz?
SELECT name, environment, seen_at, drained_at, error, backlog, oldest_at FROM sources WHERE listed ORDER BY name
