-- Like event_walk_newest.sql, but it goes up from @after, and reads only the events themselves.
-- returns: id uuid
SELECT id FROM (
  (SELECT id FROM events WHERE @tenant::text = '' AND id >= @lowest::uuid AND id > @after::uuid
    AND id < @beyond::uuid
   ORDER BY id LIMIT @limit::bigint)
  UNION ALL
  SELECT id FROM (SELECT tenant, environment, id FROM events
                  WHERE @tenant <> '' AND tenant >= tenant AND id <> @after
                    AND (tenant, environment, id) >= (@tenant, @environment::text, greatest(@lowest, @after))
                  ORDER BY tenant, environment, id LIMIT @limit) run
  WHERE tenant = @tenant AND environment = @environment AND id < @beyond
) found
ORDER BY id
