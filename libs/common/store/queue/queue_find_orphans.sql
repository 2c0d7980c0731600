-- returns: stage stage, endpoint_id bigint, sequence bigint, token bigint
SELECT entry.*
FROM lanes, unnest('{ready,waiting,blocked}'::stage[]) AS idle(stage),
  LATERAL (SELECT stage, endpoint_id, sequence, token FROM queue
           WHERE stage = idle.stage AND endpoint_id = lanes.endpoint_id LIMIT @limit::bigint) entry
WHERE lanes.troubled AND lanes.deleted AND lanes.endpoint_id <> ALL (@except::bigint[])
LIMIT @limit
