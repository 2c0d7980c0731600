-- Sequences follow age, except for replays, which come first and are young. So the search ends at
-- the first entry that is not a replay, unless that one is too old itself.
-- joins: deliveries
-- returns: stage stage, endpoint_id bigint, sequence bigint, token bigint
SELECT entry.*
FROM (SELECT endpoint_id FROM lanes
      WHERE owed > 0 AND kind = ANY (@kinds::bigint[]) AND endpoint_id <> ALL (@except::bigint[])
      OFFSET 0) owing,
  unnest('{ready,waiting,blocked}'::stage[]) AS idle(stage),
  LATERAL (SELECT coalesce(
             (SELECT sequence + CASE WHEN queued_at <= now() - @age::interval THEN @limit::bigint ELSE 0 END
              FROM queue
              WHERE stage = idle.stage AND endpoint_id = owing.endpoint_id
                AND queued_at <= (SELECT created_at FROM deliveries
                                  WHERE endpoint_id = queue.endpoint_id AND sequence = queue.sequence)
              ORDER BY sequence LIMIT 1),
             9223372036854775807) AS sequence OFFSET 0) beyond,
  LATERAL (SELECT stage, endpoint_id, sequence, token FROM queue
           WHERE stage = idle.stage AND endpoint_id = owing.endpoint_id AND sequence < beyond.sequence
             AND queued_at <= now() - @age
           ORDER BY sequence LIMIT @limit) entry
LIMIT @limit
