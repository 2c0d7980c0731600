-- returns: stage stage, endpoint_id bigint, sequence bigint, token bigint, event_id uuid,
--   attempts integer, payload_bytes integer, queued_at timestamptz, leased_at timestamptz,
--   expires_at timestamptz?, bare_payload boolean, event_id_as_id boolean, redacted boolean,
--   own boolean, line text, place bigint, earlier_attempts integer, tenant_hash bigint
DELETE FROM queue
WHERE ctid = ANY (ARRAY(
  SELECT (SELECT ctid FROM queue
          WHERE stage = u.stage::stage AND endpoint_id = u.endpoint_id AND sequence = u.sequence
            AND token = u.token)
  FROM unnest(@keys) AS u(
    stage text, endpoint_id bigint, sequence bigint, token bigint)))
RETURNING stage, endpoint_id, sequence, token, event_id, attempts, payload_bytes, queued_at,
          leased_at, expires_at, bare_payload, event_id_as_id, redacted, own, line, place,
          earlier_attempts, tenant_hash
