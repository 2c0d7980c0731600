-- returns: count bigint
WITH retired AS (DELETE FROM outbox WHERE {{outbox/still_claimed}} RETURNING 1)
SELECT count(*) FROM retired
