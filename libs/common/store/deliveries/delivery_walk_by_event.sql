-- Deliveries to any endpoint, newest event first. @all, @exhausted and @unsettled choose the
-- indexes to read. The queue has no index by event, so it must be short.
-- joins: queue
-- returns: event_id uuid, endpoint_id bigint, sequence bigint
SELECT * FROM (
  (SELECT event_id, endpoint_id, sequence FROM deliveries
   WHERE @all::boolean AND event_id >= @lowest::uuid
     AND (event_id, endpoint_id) < (@below_event::uuid, @below_endpoint::bigint)
   ORDER BY event_id DESC, endpoint_id DESC LIMIT @limit::bigint)
  UNION ALL
  (SELECT event_id, endpoint_id, sequence FROM deliveries
   WHERE @exhausted::boolean AND exhausted_reason IS NOT NULL
     -- With row comparisons alone, the planner cannot take deliveries_of_event instead.
     AND (event_id, endpoint_id) >= (@lowest, 0) AND (event_id, endpoint_id) < (@below_event, @below_endpoint)
   ORDER BY event_id DESC, endpoint_id DESC LIMIT @limit)
  UNION ALL
  (SELECT event_id, endpoint_id, sequence FROM queue
   WHERE @unsettled::boolean AND stage = ANY (enum_range(NULL::stage))
     AND event_id >= @lowest AND (event_id, endpoint_id) < (@below_event, @below_endpoint)
   ORDER BY event_id DESC, endpoint_id DESC LIMIT @limit)
) found
ORDER BY event_id DESC, endpoint_id DESC LIMIT @limit
