-- Events from @lowest and below @beyond, from the index that @source names. The tenant's branch is
-- one range, cut short afterwards, which only events_of_tenant can serve. Given bounds on the id
-- alone, the planner may choose the primary key and read every tenant's events. A row comparison
-- does not prove that index's predicate, so the branch states it.
-- joins: dead_letters, outbox
-- returns: id uuid
SELECT id FROM (
  (SELECT id FROM events WHERE @source::text = 'all' AND id >= @lowest::uuid AND id < @beyond::uuid
   ORDER BY id DESC LIMIT @limit::bigint)
  UNION ALL
  SELECT id FROM (SELECT tenant, environment, id FROM events
                  WHERE @source = 'tenant' AND tenant >= tenant
                    AND (tenant, environment, id) < (@tenant::text, @environment::text, @beyond)
                  ORDER BY tenant DESC, environment DESC, id DESC LIMIT @limit) run
  WHERE tenant = @tenant AND environment = @environment AND id >= @lowest
  UNION ALL
  (SELECT event_id FROM outbox WHERE @source = 'unrelayed' AND event_id >= @lowest AND event_id < @beyond
   ORDER BY event_id DESC LIMIT @limit)
  UNION ALL
  (SELECT event_id FROM dead_letters
   WHERE @source IN ('unrelayed', 'dead') AND environment = @environment
     AND event_id >= @lowest AND event_id < @beyond
   ORDER BY event_id DESC LIMIT @limit)
) found
ORDER BY id DESC LIMIT @limit
