-- A dead letter that is requeued has its terms already.
INSERT INTO search_terms (term, event_id)
SELECT term, event_id FROM unnest(@terms) AS u(term bigint, event_id uuid)
ON CONFLICT DO NOTHING
