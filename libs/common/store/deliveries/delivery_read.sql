-- A delivery that an open breaker holds back reads as failed, and as due when the breaker closes.
-- joins: endpoints, events, lanes, queue
-- returns: event_id uuid, endpoint_id bigint, sequence bigint, tenant_key text, kind smallint,
--   endpoint_deleted boolean, internal boolean, tenant text?, type text, created_at timestamptz,
--   settled_at timestamptz?, bare_payload boolean, event_id_as_id boolean, attempts integer,
--   exhausted_reason smallint, state text, next_attempt_at timestamptz?, stage stage, token bigint
SELECT d.event_id, wanted.endpoint_id, wanted.sequence, state.tenant_key, state.kind,
       state.deleted AS endpoint_deleted, (SELECT internal FROM endpoints
       WHERE id = wanted.endpoint_id) AS internal,
       event.tenant, event.type,
       d.created_at, d.settled_at, d.bare_payload, d.event_id_as_id,
       coalesce(d.attempts, entry.attempts) AS attempts, d.exhausted_reason,
       CASE WHEN d.exhausted_reason IS NOT NULL THEN 'EXHAUSTED'
            WHEN d.settled_at IS NOT NULL THEN 'DELIVERED'
            WHEN entry.failed OR entry.held_until IS NOT NULL THEN 'FAILED'
            ELSE 'PENDING' END AS state,
       greatest(entry.due_at, entry.held_until) AS next_attempt_at, entry.stage, entry.token
FROM unnest(@deliveries) WITH ORDINALITY AS wanted(endpoint_id bigint, sequence bigint, n)
  CROSS JOIN LATERAL (SELECT event_id, created_at, settled_at, bare_payload, event_id_as_id, attempts,
                             exhausted_reason
                      FROM deliveries WHERE endpoint_id = wanted.endpoint_id AND sequence = wanted.sequence
                      LIMIT 1) d
  CROSS JOIN LATERAL (SELECT tenant_key, kind, deleted, nullif(circuit_closes_at, '-infinity') AS closes_at
                      FROM lanes WHERE endpoint_id = wanted.endpoint_id LIMIT 1) state
  LEFT JOIN LATERAL (SELECT tenant, type FROM events WHERE id = d.event_id LIMIT 1) event ON true
  LEFT JOIN LATERAL (SELECT stage, token, attempts, due_at,
                            attempts > earlier_attempts AS failed,
                            CASE WHEN stage <> 'leased' THEN state.closes_at END AS held_until
                     FROM queue
                     WHERE d.settled_at IS NULL AND stage = ANY ('{ready,leased,waiting,blocked}')
                       AND endpoint_id = wanted.endpoint_id AND sequence = wanted.sequence
                     LIMIT 1) entry ON true
ORDER BY wanted.n
