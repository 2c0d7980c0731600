-- Like delivery_walk_by_event.sql, but by way of one tenant's events. An event with no delivery
-- gives a row too, so that it counts towards the limit.
-- joins: events
-- returns: event_id uuid, endpoint_id bigint, sequence bigint
SELECT e.id AS event_id, d.endpoint_id, d.sequence
FROM (SELECT tenant, environment, id FROM events
      WHERE tenant >= tenant
        AND (tenant, environment, id) <= (@tenant::text, @environment::text, @below_event::uuid)
      ORDER BY tenant DESC, environment DESC, id DESC LIMIT @limit::bigint) e
  LEFT JOIN LATERAL (SELECT endpoint_id, sequence FROM deliveries WHERE event_id = e.id OFFSET 0) d
    ON (e.id, d.endpoint_id) < (@below_event, @below_endpoint::bigint)
WHERE (e.tenant, e.environment, e.id) >= (@tenant, @environment, @lowest::uuid)
ORDER BY e.tenant DESC, e.environment DESC, e.id DESC, d.endpoint_id DESC LIMIT @limit
