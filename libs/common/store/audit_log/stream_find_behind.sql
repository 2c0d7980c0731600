-- Finds the chains with entries that a stream has yet to be given. A stream that is owed
-- @enough_owed deliveries gets only chains of which it is owed none. Chance decides which chains
-- wait, so that none starves.
-- joins: lanes
-- returns: id bigint, wire_profile bytea, tenant_key text, scope text, sent bigint, sequence bigint
SELECT stream.id, stream.wire_profile, stream.tenant_key, chain.scope, chain.sent, chain.sequence
FROM (SELECT id, wire_profile, environment, tenant_key,
             'tenant:' || nullif(substr(tenant_key, length(environment) + 2), '') AS scope,
             environment || '/' || substr(tenant_key, length(environment) + 2) AS event_key,
             (SELECT owed FROM lanes WHERE endpoint_id = id) < @enough_owed::bigint AS has_room
      FROM ({{endpoints/audit_streams}}) endpoint OFFSET 0) stream,
  LATERAL (SELECT * FROM (
             SELECT c.scope, c.sequence,
                    coalesce((SELECT sequence FROM audit_cursors
                              WHERE endpoint_id = stream.id AND scope = c.scope), 0) AS sent
             FROM audit_chains c
             WHERE c.environment = stream.environment
               AND c.scope BETWEEN coalesce(stream.scope, '') AND coalesce(stream.scope, '~') OFFSET 0) seen
           WHERE sequence > sent
             AND (has_room OR NOT {{queue/owes_group: stream.id, event_key, seen.scope}})
           ORDER BY random() LIMIT @enough_owed) chain
ORDER BY random() LIMIT @limit::bigint
