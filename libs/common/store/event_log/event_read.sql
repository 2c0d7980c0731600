-- This is one statement, so that an event which is moving between tables is seen in exactly one. A
-- test event comes with the endpoint that it was sent to.
-- joins: deliveries, endpoints
-- returns: id uuid, tenant_key text, ordering_key text, type text, deliver_at timestamptz?,
--   expires_at timestamptz?, payload_bytes integer, redacted boolean, blanked boolean,
--   recalled boolean, channels text[], example_of text, tested_kind smallint,
--   tested_internal boolean, state text
SELECT wanted.id, e.tenant_key, e.ordering_key, e.type, e.deliver_at, e.expires_at, e.payload_bytes, e.redacted,
       e.blanked, e.recalled, e.channels, e.example_of, tested.kind AS tested_kind,
       tested.internal AS tested_internal,
       CASE WHEN e.discarded_at IS NOT NULL THEN 'DISCARDED'
            WHEN {{outbox/is_waiting: wanted.id}}
              THEN CASE WHEN e.deliver_at > now() THEN 'SCHEDULED' ELSE 'WAITING' END
            WHEN {{outbox/is_dead_letter: e.environment, wanted.id}} THEN 'DEAD_LETTERED'
            ELSE 'RELAYED' END AS state
FROM unnest(@ids::uuid[]) WITH ORDINALITY AS wanted(id, n)
  CROSS JOIN LATERAL (SELECT environment, environment || '/' || tenant AS tenant_key, ordering_key, type,
                             deliver_at, expires_at, octet_length(payload) AS payload_bytes,
                             redact IS NOT NULL AS redacted, blanked, recalled, discarded_at, channels, example_of
                      FROM events WHERE id = wanted.id LIMIT 1) e
  LEFT JOIN LATERAL (SELECT kind, internal FROM endpoints
                     WHERE e.type = @test_type::text
                       AND id = (SELECT endpoint_id FROM deliveries WHERE event_id = wanted.id LIMIT 1)
                     LIMIT 1) tested ON true
ORDER BY wanted.n
