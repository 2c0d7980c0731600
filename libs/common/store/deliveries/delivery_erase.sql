-- returns: sequence bigint
WITH wanted AS (
  SELECT * FROM unnest(@deliveries) AS u(endpoint_id bigint, sequence bigint)
), tried AS (
  DELETE FROM attempts WHERE ctid = ANY (ARRAY(
    SELECT attempt.ctid FROM wanted,
      LATERAL (SELECT ctid FROM attempts WHERE endpoint_id = wanted.endpoint_id AND sequence = wanted.sequence
               OFFSET 0) attempt))
)
DELETE FROM deliveries WHERE ctid = ANY (ARRAY(
  SELECT (SELECT ctid FROM deliveries WHERE endpoint_id = wanted.endpoint_id AND sequence = wanted.sequence)
  FROM wanted))
RETURNING sequence
