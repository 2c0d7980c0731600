-- It finds rows by key and not by ctid, so that it follows one that a relay has just claimed.
-- returns: event_id uuid
DELETE FROM outbox WHERE event_id = ANY (@event_ids::uuid[]) RETURNING event_id
