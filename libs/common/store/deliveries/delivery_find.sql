-- The deliveries of some events to one endpoint. It is written as a range, so that it cannot become
-- a scan of all of that endpoint's deliveries. A row comparison does not prove the predicate of
-- deliveries_of_event, so the statement states it.
-- returns: event_id uuid, endpoint_id bigint, sequence bigint
SELECT found.*
FROM unnest(@event_ids::uuid[]) AS wanted(id),
  LATERAL (SELECT event_id, endpoint_id, sequence FROM deliveries
           WHERE event_id >= event_id AND (event_id, endpoint_id) >= (wanted.id, @endpoint_id::bigint)
           ORDER BY event_id, endpoint_id LIMIT 1) found
WHERE found.event_id = wanted.id AND found.endpoint_id = @endpoint_id
