-- returns: event_id uuid, endpoint_id bigint, sequence bigint
SELECT d.* FROM unnest(@event_ids::uuid[]) AS wanted(id),
  LATERAL (SELECT event_id, endpoint_id, sequence FROM deliveries WHERE event_id = wanted.id OFFSET 0) d
LIMIT @limit::bigint
