SELECT FROM unnest(@deliveries) AS wanted(endpoint_id bigint, sequence bigint),
  LATERAL (SELECT FROM deliveries WHERE endpoint_id = wanted.endpoint_id AND sequence = wanted.sequence
           FOR UPDATE) locked
