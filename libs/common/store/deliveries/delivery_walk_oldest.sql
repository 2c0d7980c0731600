-- Like delivery_walk_newest.sql, but oldest first.
-- joins: queue
-- returns: event_id uuid, endpoint_id bigint, sequence bigint
SELECT * FROM (
  (SELECT event_id, endpoint_id, sequence FROM deliveries
   WHERE @all::boolean AND endpoint_id = @endpoint_id::bigint AND sequence > @above::bigint
     AND sequence < @below::bigint
   ORDER BY sequence LIMIT @limit::bigint)
  UNION ALL
  (SELECT event_id, endpoint_id, sequence FROM deliveries
   WHERE @exhausted::boolean AND exhausted_reason IS NOT NULL
     AND -endpoint_id = -@endpoint_id AND sequence > @above AND sequence < @below
   ORDER BY sequence LIMIT @limit)
  UNION ALL
  SELECT entry.* FROM unnest(enum_range(NULL::stage)) AS every(stage),
    LATERAL (SELECT event_id, endpoint_id, sequence FROM queue
             WHERE @unsettled::boolean AND stage = every.stage
               AND endpoint_id = @endpoint_id AND sequence > @above AND sequence < @below
             ORDER BY sequence LIMIT @limit) entry
) found
ORDER BY sequence LIMIT @limit
