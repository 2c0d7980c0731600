-- The comparison of rows keeps the planner to the primary key.
-- returns: id uuid
SELECT event_id AS id FROM search_terms
WHERE term = @term::bigint AND (term, event_id) >= (@term, @lowest::uuid) AND (term, event_id) < (@term, @beyond::uuid)
ORDER BY term DESC, event_id DESC LIMIT @limit::bigint
