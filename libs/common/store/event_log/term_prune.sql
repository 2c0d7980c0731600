-- Deletes the terms in a range of events whose event is gone. The first release deletes events
-- without their terms, and those go here too.
DELETE FROM search_terms WHERE ctid = ANY (ARRAY(
  SELECT ctid FROM search_terms
  WHERE event_id > @after::uuid AND event_id <= @last::uuid
    AND (SELECT true FROM events WHERE id = event_id LIMIT 1) IS NULL))
