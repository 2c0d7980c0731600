-- One of a chain's streams that has yet to send an entry or a checkpoint up to @last. A stream that is
-- disabled counts, since it catches up once it is resumed.
-- joins: events
-- returns: id bigint
SELECT stream.id
FROM ({{endpoints/audit_streams}}) stream
WHERE environment = @environment::text AND coalesce(only_scope, @scope::text) = @scope
  AND (coalesce((SELECT CASE WHEN gets_checkpoints THEN checkpoint_sequence ELSE sequence END FROM audit_cursors
                 WHERE endpoint_id = stream.id AND scope = @scope), 0) < @last::bigint
       OR EXISTS (SELECT FROM ({{queue/group_entries: stream.id, stream.event_key, @scope}} LIMIT 1000) owed,
                    LATERAL (SELECT payload::json AS range FROM events WHERE id = owed.event_id LIMIT 1) event
                  WHERE (range ->> 'first')::bigint <= @last))
LIMIT 1
