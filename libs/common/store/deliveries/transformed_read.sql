-- returns: endpoint_id bigint, sequence bigint, marked boolean, transformed bytea,
--   first_tried_at timestamptz?
SELECT wanted.endpoint_id, wanted.sequence, delivery.transformed IS NOT NULL AS marked, delivery.transformed,
       coalesce((SELECT started_at FROM attempts
                 WHERE endpoint_id = wanted.endpoint_id AND sequence = wanted.sequence AND number = 1),
                delivery.started_at) AS first_tried_at
FROM unnest(@deliveries) AS wanted(endpoint_id bigint, sequence bigint),
  LATERAL (SELECT transformed, started_at FROM deliveries
           WHERE endpoint_id = wanted.endpoint_id AND sequence = wanted.sequence LIMIT 1) delivery
