-- returns: id bigint
SELECT wanted.id FROM unnest(@endpoint_ids::bigint[]) AS wanted(id)
WHERE (SELECT failing_since > '-infinity' FROM lanes WHERE endpoint_id = wanted.id)
