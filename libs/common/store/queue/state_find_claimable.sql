-- returns: id bigint
SELECT wanted.id FROM unnest(@endpoint_ids::bigint[]) AS wanted(id),
  LATERAL (SELECT tenant_key, run_at FROM lanes WHERE endpoint_id = wanted.id LIMIT 1) state
WHERE run_at <= now() AND NOT {{holds/is_held: tenant_key}}
