-- joins: deliveries
-- returns: id uuid
UPDATE events SET payload = @remains::text, blanked = true, redact = NULL, schema_violation = NULL
WHERE id = @id::uuid AND (SELECT true FROM deliveries WHERE event_id = @id AND settled_at IS NULL LIMIT 1) IS NULL
  AND NOT {{outbox/is_waiting: @id}}
RETURNING id
