-- returns: open_breakers bigint, next_due timestamptz?
SELECT (SELECT count(*) FROM lanes WHERE circuit_opened_at > '-infinity' AND NOT deleted) AS open_breakers,
       least((SELECT min(due_at) FROM queue),
             (SELECT min(lease_ends_at) FROM queue WHERE stage = 'leased')) AS next_due
