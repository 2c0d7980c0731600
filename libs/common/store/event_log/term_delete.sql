DELETE FROM search_terms WHERE ctid = ANY (ARRAY(
  SELECT found.ctid FROM unnest(@ids::uuid[]) AS gone(id),
    LATERAL (SELECT ctid FROM search_terms WHERE event_id = gone.id OFFSET 0) found))
