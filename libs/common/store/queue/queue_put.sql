INSERT INTO queue (stage, endpoint_id, sequence, token, event_id, attempts, payload_bytes, queued_at,
                   due_at, expires_at, bare_payload, event_id_as_id, redacted, own, line, place,
                   earlier_attempts, tenant_hash)
SELECT stage::stage, endpoint_id, sequence, token, event_id, attempts, payload_bytes, queued_at,
       nullif(due_at, 'infinity'), nullif(expires_at, 'infinity'), bare_payload, event_id_as_id,
       redacted, own, nullif(line, ''),
       CASE WHEN place <> 0 THEN place WHEN line <> '' THEN nextval('queue_places') END, earlier_attempts,
       nullif(tenant_hash, 0)
FROM unnest(@entries) AS u(
    stage text, endpoint_id bigint, sequence bigint, token bigint, event_id uuid, attempts bigint,
    payload_bytes bigint, queued_at timestamptz, due_at timestamptz, expires_at timestamptz,
    bare_payload boolean, event_id_as_id boolean, redacted boolean, own boolean, line text,
    place bigint, earlier_attempts bigint, tenant_hash bigint)
