-- returns: stage stage, endpoint_id bigint, sequence bigint, token bigint
UPDATE queue SET lease_ends_at = now() + @length::interval
WHERE ctid = ANY (ARRAY(
  SELECT (SELECT ctid FROM queue
          WHERE stage = 'leased' AND endpoint_id = u.endpoint_id AND sequence = u.sequence AND token = u.token)
  FROM unnest(@keys) AS u(endpoint_id bigint, sequence bigint, token bigint)))
RETURNING stage, endpoint_id, sequence, token
