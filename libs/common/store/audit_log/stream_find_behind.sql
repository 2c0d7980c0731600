-- Finds the chains with entries or a checkpoint that a stream has yet to be given. A stream that is
-- owed @enough_owed deliveries gets only chains of which it is owed none. Chance decides which chains
-- wait, so that none starves. The last six columns are the next checkpoint, if there is one.
-- joins: lanes
-- returns: id bigint, wire_profile bytea, tenant_key text, archived bigint, scope text, sent bigint,
--   last bigint, version smallint, sequence bigint, hash bytea, signed_at timestamptz?, key_id text,
--   signature bytea
SELECT stream.id, stream.wire_profile, stream.tenant_key,
       {{audit_log/archived_through: stream.environment, chain.scope}} AS archived, chain.*
FROM (SELECT *, (SELECT owed FROM lanes WHERE endpoint_id = id) < @enough_owed::bigint AS has_room
      FROM ({{endpoints/audit_streams}}) endpoint WHERE receives OFFSET 0) stream,
  LATERAL (SELECT * FROM (
             SELECT c.scope, coalesce(given.sequence, 0) AS sent, c.sequence AS last, checkpoint.*
             FROM audit_chains c
               LEFT JOIN LATERAL (SELECT * FROM audit_cursors
                                  WHERE endpoint_id = stream.id AND scope = c.scope LIMIT 1) given ON true
               LEFT JOIN LATERAL (SELECT version, sequence, hash, signed_at, key_id, signature FROM audit_checkpoints
                                  WHERE stream.gets_checkpoints AND environment = c.environment
                                    AND scope = c.scope AND sequence <= given.sequence
                                    AND (sequence, signed_at) > (given.checkpoint_sequence, given.checkpoint_at)
                                  ORDER BY sequence, signed_at LIMIT 1) checkpoint ON true
             WHERE c.environment = stream.environment
               AND c.scope BETWEEN coalesce(stream.only_scope, '') AND coalesce(stream.only_scope, '~')
             OFFSET 0) seen
           WHERE (last > sent OR signed_at IS NOT NULL)
             AND (has_room OR ({{queue/group_entries: stream.id, event_key, seen.scope}} LIMIT 1) IS NULL)
           ORDER BY random() LIMIT @enough_owed) chain
ORDER BY random() LIMIT @limit::bigint
