-- @give_up_after is the installation's default. Sequences follow age, so one look at the first
-- entry of a stage tells whether any there is old enough. A replay is young and comes first, and so
-- gives those behind it more time.
-- returns: stage stage, endpoint_id bigint, sequence bigint, token bigint
SELECT entry.stage, entry.endpoint_id, entry.sequence, entry.token
FROM (SELECT endpoint_id, now() - coalesce(give_up_after, @give_up_after::interval) AS cutoff FROM lanes
      WHERE troubled AND NOT deleted AND coalesce(give_up_after, @give_up_after) > '0'
        AND failing_since <= now() - coalesce(give_up_after, @give_up_after)
        AND NOT {{holds/is_held: tenant_key}} AND endpoint_id <> ALL (@except::bigint[])
      OFFSET 0) failing,
  unnest('{ready,waiting,blocked}'::stage[]) AS idle(stage),
  LATERAL (SELECT queued_at FROM queue WHERE stage = idle.stage AND endpoint_id = failing.endpoint_id
           ORDER BY sequence LIMIT 1) first,
  LATERAL (SELECT stage, endpoint_id, sequence, token, queued_at FROM queue
           WHERE first.queued_at <= failing.cutoff AND stage = idle.stage AND endpoint_id = failing.endpoint_id
           ORDER BY sequence LIMIT @limit::bigint) entry
WHERE entry.queued_at <= failing.cutoff
LIMIT @limit
