-- returns: event_id uuid
DELETE FROM dead_letters WHERE environment = @environment::text AND event_id = ANY (@event_ids::uuid[])
RETURNING event_id
