-- A sweeper records its retentions every 30 seconds.
-- returns: name text, microseconds bigint, stale boolean
SELECT name, (extract(epoch FROM keep_for) * 1e6)::bigint AS microseconds,
       recorded_at < now() - interval '90 seconds' AS stale
FROM retentions
