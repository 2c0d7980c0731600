INSERT INTO deliveries (endpoint_id, sequence, event_id, bare_payload, event_id_as_id)
SELECT endpoint_id, sequence, event_id, bare_payload, event_id_as_id
FROM unnest(@deliveries) AS u(
    endpoint_id bigint, sequence bigint, event_id uuid, bare_payload boolean, event_id_as_id boolean)
