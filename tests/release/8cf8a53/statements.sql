-- statement: attempt_insert.sql
INSERT INTO attempts (endpoint_id, sequence, number, started_at, duration_ms, status_code, response, error, refused)
SELECT endpoint_id, sequence, number, started_at, least(duration_ms, 2147483647), status_code, response, error, refused
FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::timestamptz[], $5::bigint[], $6::bigint[],
            $7::bytea[], $8::text[], $9::boolean[])
  AS u(endpoint_id, sequence, number, started_at, duration_ms, status_code, response, error, refused)

-- statement: attempt_list.sql
SELECT number, started_at, duration_ms, status_code, response, error, refused FROM attempts
WHERE endpoint_id = $1::bigint AND sequence = $2::bigint AND number > $3::bigint AND number <= $4::bigint
UNION ALL
SELECT attempts, started_at, duration_ms, status_code, response, '', false FROM deliveries
WHERE endpoint_id = $1::bigint AND sequence = $2::bigint AND started_at IS NOT NULL AND attempts = $4::bigint
ORDER BY number

-- statement: backfill_lock.sql
SELECT pg_advisory_xact_lock(hashtext(current_schema() || ' backfill'), hashint8($1::bigint))

-- statement: catalog_configure.sql
INSERT INTO catalogs (environment, refuse_unknown_types) VALUES ($1::text, $2::boolean)
ON CONFLICT (environment) DO UPDATE SET refuse_unknown_types = excluded.refuse_unknown_types

-- statement: catalog_lock.sql
INSERT INTO catalogs (environment) VALUES ($1::text)
ON CONFLICT (environment) DO UPDATE SET refuse_unknown_types = catalogs.refuse_unknown_types

-- statement: catalog_read.sql
SELECT EXISTS (SELECT FROM catalogs WHERE environment = $1::text AND refuse_unknown_types)

-- statement: chain_describe.sql
SELECT last.sequence, last.hash, fault, checkpoint.*
FROM (SELECT) one
  LEFT JOIN (SELECT sequence, hash FROM audit_logs WHERE environment = $1::text AND scope = $2::text
             ORDER BY sequence DESC LIMIT 1) last ON true
  LEFT JOIN audit_faults ON environment = $1::text AND scope = $2::text
  LEFT JOIN (SELECT version, sequence, hash, signed_at, key_id, signature FROM audit_checkpoints
             WHERE environment = $1::text AND scope = $2::text
             ORDER BY sequence DESC, signed_at DESC LIMIT 1) checkpoint ON true

-- statement: chain_find_first.sql
(SELECT environment, scope FROM audit_logs WHERE (environment, scope) >= ($1::text, $2::text) ORDER BY 1, 2 LIMIT 1)
UNION ALL
(SELECT environment, scope FROM audit_checkpoints WHERE (environment, scope) >= ($1::text, $2::text) ORDER BY 1, 2 LIMIT 1)
UNION ALL
(SELECT environment, scope FROM audit_faults WHERE (environment, scope) >= ($1::text, $2::text) ORDER BY 1, 2 LIMIT 1)
UNION ALL
(SELECT environment, scope FROM audit_chains WHERE (environment, scope) >= ($1::text, $2::text) AND sequence > 0
 ORDER BY 1, 2 LIMIT 1)
ORDER BY 1, 2 LIMIT 1

-- statement: chain_lock.sql
WITH head AS (
  INSERT INTO audit_chains (environment, scope, sequence, hash)
  SELECT $1::text, scope, 0, $3::bytea
  FROM (SELECT DISTINCT scope COLLATE "C" FROM unnest($2::text[]) scope) wanted ORDER BY scope
  ON CONFLICT (environment, scope) DO UPDATE SET sequence = audit_chains.sequence
  RETURNING scope, sequence, hash, clock_timestamp() AS locked_at
)
SELECT head.scope, coalesce(beyond.sequence, head.sequence), coalesce(beyond.hash, head.hash), locked_at
FROM head LEFT JOIN LATERAL (SELECT sequence, hash FROM audit_logs
                             WHERE environment = $1::text AND scope = head.scope AND sequence > head.sequence
                             ORDER BY sequence DESC LIMIT 1) beyond ON true

-- statement: chain_read_head.sql
SELECT sequence, hash FROM audit_chains WHERE environment = $1::text AND scope = $2::text

-- statement: checkpoint_insert.sql
INSERT INTO audit_checkpoints (environment, scope, version, sequence, hash, signed_at, key_id, signature)
VALUES ($1::text, $2::text, $3::bigint, $4::bigint, $5::bytea, $6::timestamptz, $7::text, $8::bytea)
ON CONFLICT DO NOTHING

-- statement: checkpoint_read_range.sql
(SELECT version, sequence, hash, signed_at, key_id, signature FROM audit_checkpoints
 WHERE environment = $1::text AND scope = $2::text AND sequence >= $3::bigint AND sequence < $4::bigint)
UNION ALL
(SELECT version, sequence, hash, signed_at, key_id, signature FROM audit_checkpoints
 WHERE environment = $1::text AND scope = $2::text AND sequence >= $4::bigint ORDER BY sequence LIMIT 1)
ORDER BY sequence, signed_at

-- statement: chore_lock.sql
SELECT CASE WHEN $2::boolean THEN pg_advisory_xact_lock(key) IS NOT NULL
            ELSE pg_try_advisory_xact_lock(key) END
FROM hashtextextended(current_schema() || '/chore/' || $1::text, 0) key

-- statement: chore_read.sql
SELECT succeeded_at, bookmark FROM chores WHERE name = $1::text

-- statement: chore_record.sql
INSERT INTO chores (name, bookmark, succeeded_at)
VALUES ($1::text, $2::text, CASE WHEN $2::text = '' THEN now() END)
ON CONFLICT (name) DO UPDATE
  SET bookmark = excluded.bookmark, succeeded_at = coalesce(excluded.succeeded_at, chores.succeeded_at)

-- statement: cursor_advance.sql
INSERT INTO audit_cursors (endpoint_id, scope, sequence) VALUES ($1::bigint, $2::text, $3::bigint)
ON CONFLICT (endpoint_id, scope) DO UPDATE SET sequence = excluded.sequence

-- statement: dead_letter_list.sql
SELECT event_id, event.type, event.tenant, last_error, attempts, dead_at
FROM dead_letters, LATERAL (SELECT type, tenant FROM events WHERE id = event_id LIMIT 1) event
WHERE environment = $1::text AND event_id > $2::uuid
ORDER BY event_id LIMIT $3::bigint

-- statement: dead_letter_requeue.sql
WITH revived AS (
  DELETE FROM dead_letters WHERE environment = $1::text AND event_id = $2::uuid RETURNING event_id
)
INSERT INTO outbox (event_id, since, tenant_key, ordering_key)
SELECT id, now(), environment || '/' || tenant, ordering_key FROM events, revived WHERE id = $2::uuid
RETURNING event_id

-- statement: dead_letter_withdraw.sql
DELETE FROM dead_letters WHERE environment = $1::text AND event_id = ANY ($2::uuid[]) RETURNING event_id

-- statement: delivery_erase.sql
WITH wanted AS (
  SELECT * FROM unnest($1::bigint[], $2::bigint[]) AS u(endpoint_id, sequence)
), tried AS (
  DELETE FROM attempts WHERE ctid = ANY (ARRAY(
    SELECT attempt.ctid FROM wanted,
      LATERAL (SELECT ctid FROM attempts WHERE endpoint_id = wanted.endpoint_id AND sequence = wanted.sequence
               OFFSET 0) attempt))
)
DELETE FROM deliveries WHERE ctid = ANY (ARRAY(
  SELECT (SELECT ctid FROM deliveries WHERE endpoint_id = wanted.endpoint_id AND sequence = wanted.sequence)
  FROM wanted))
RETURNING sequence

-- statement: delivery_find.sql
SELECT found.*
FROM unnest($1::uuid[]) AS wanted(id),
  LATERAL (SELECT event_id, endpoint_id, sequence FROM deliveries
           WHERE (event_id, endpoint_id) >= (wanted.id, $2::bigint)
           ORDER BY event_id, endpoint_id LIMIT 1) found
WHERE found.event_id = wanted.id AND found.endpoint_id = $2::bigint

-- statement: delivery_find_of_events.sql
SELECT d.* FROM unnest($1::uuid[]) AS wanted(id),
  LATERAL (SELECT event_id, endpoint_id, sequence FROM deliveries WHERE event_id = wanted.id OFFSET 0) d
LIMIT $2::bigint

-- statement: delivery_find_of_tenant.sql
SELECT d.* FROM endpoints e,
  LATERAL (SELECT event_id, endpoint_id, sequence FROM deliveries WHERE endpoint_id = e.id
           ORDER BY sequence LIMIT $2::bigint) d
WHERE e.tenant_key = $1::text
LIMIT $2::bigint

-- statement: delivery_insert.sql
INSERT INTO deliveries (endpoint_id, sequence, event_id, bare_payload, event_id_as_id)
SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::uuid[], $4::boolean[], $5::boolean[])

-- statement: delivery_lock.sql
SELECT FROM unnest($1::bigint[], $2::bigint[]) AS wanted(endpoint_id, sequence),
  LATERAL (SELECT FROM deliveries WHERE endpoint_id = wanted.endpoint_id AND sequence = wanted.sequence
           FOR UPDATE) locked

-- statement: delivery_prune.sql
WITH chunk AS MATERIALIZED (
  SELECT ctid, event_id, endpoint_id, settled_at FROM deliveries
  WHERE (event_id, endpoint_id) > ($5::uuid, $4::bigint) AND event_id < $6::uuid
  ORDER BY event_id, endpoint_id LIMIT $2::bigint
), deleted AS (
  DELETE FROM deliveries
  WHERE $3::boolean AND ctid = ANY (ARRAY(
    SELECT ctid FROM deliveries
    WHERE ctid = ANY (ARRAY(SELECT ctid FROM chunk)) AND settled_at < $1::timestamptz
    FOR UPDATE SKIP LOCKED))
  RETURNING endpoint_id, sequence
), their_attempts AS (
  DELETE FROM attempts
  WHERE ctid = ANY (ARRAY(
    SELECT attempt.ctid FROM deleted, LATERAL (
      SELECT ctid FROM attempts WHERE endpoint_id = deleted.endpoint_id AND sequence = deleted.sequence
      OFFSET 0) attempt))
)
SELECT CASE WHEN $3::boolean THEN (SELECT count(*) FROM deleted)
            ELSE (SELECT count(*) FROM chunk WHERE settled_at < $1::timestamptz) END,
       (SELECT count(*) FROM chunk) = $2::bigint, endpoint_id, event_id
FROM chunk ORDER BY event_id DESC, endpoint_id DESC LIMIT 1

-- statement: delivery_read.sql
SELECT d.event_id, wanted.endpoint_id, wanted.sequence, lane.tenant_key, lane.deleted,
       (SELECT kind <> 1 OR internal FROM endpoints WHERE id = wanted.endpoint_id), event.tenant, event.type,
       d.created_at, d.settled_at, d.bare_payload, d.event_id_as_id,
       coalesce(d.attempts, entry.attempts), d.exhausted_reason,
       CASE WHEN d.exhausted_reason IS NOT NULL THEN 'EXHAUSTED'
            WHEN d.settled_at IS NOT NULL THEN 'DELIVERED'
            WHEN entry.failed OR entry.held_until IS NOT NULL THEN 'FAILED'
            ELSE 'PENDING' END,
       greatest(entry.due_at, entry.held_until),
       entry.stage, entry.endpoint_id, entry.sequence, entry.token
FROM unnest($1::bigint[], $2::bigint[]) WITH ORDINALITY AS wanted(endpoint_id, sequence, n)
  CROSS JOIN LATERAL (SELECT event_id, created_at, settled_at, bare_payload, event_id_as_id, attempts,
                             exhausted_reason
                      FROM deliveries WHERE endpoint_id = wanted.endpoint_id AND sequence = wanted.sequence
                      LIMIT 1) d
  CROSS JOIN LATERAL (SELECT tenant_key, deleted, nullif(circuit_closes_at, '-infinity') AS closes_at FROM lanes
                      WHERE endpoint_id = wanted.endpoint_id LIMIT 1) lane
  LEFT JOIN LATERAL (SELECT tenant, type FROM events WHERE id = d.event_id LIMIT 1) event ON true
  LEFT JOIN LATERAL (SELECT stage, endpoint_id, sequence, token, attempts, due_at,
                            attempts > earlier_attempts AS failed,
                            CASE WHEN stage <> 'leased' THEN lane.closes_at END AS held_until
                     FROM queue
                     WHERE d.settled_at IS NULL AND stage = ANY ('{ready,leased,waiting,blocked}')
                       AND endpoint_id = wanted.endpoint_id AND sequence = wanted.sequence
                     LIMIT 1) entry ON true
ORDER BY wanted.n

-- statement: delivery_reopen.sql
WITH settled AS (
  SELECT d.* FROM unnest($1::bigint[], $2::bigint[]) AS wanted(endpoint_id, sequence),
    LATERAL (SELECT ctid AS place, * FROM deliveries
             WHERE endpoint_id = wanted.endpoint_id AND sequence = wanted.sequence LIMIT 1) d
), kept AS (
  INSERT INTO attempts (endpoint_id, sequence, number, started_at, duration_ms, status_code, response, error)
  SELECT endpoint_id, sequence, attempts, started_at, duration_ms, status_code, response, ''
  FROM settled WHERE started_at IS NOT NULL
)
UPDATE deliveries SET settled_at = NULL, attempts = NULL, exhausted_reason = NULL, started_at = NULL,
                      duration_ms = NULL, status_code = NULL, response = NULL
WHERE ctid = ANY (ARRAY(SELECT place FROM settled))

-- statement: delivery_settle.sql
UPDATE deliveries SET
  settled_at = now(), attempts = u.attempts, exhausted_reason = nullif(u.reason, 0),
  started_at = CASE WHEN u.reason = 0 THEN u.started_at END,
  duration_ms = u.duration_ms, status_code = u.status_code, response = u.response
FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::timestamptz[], $5::bigint[], $6::bigint[],
            $7::bytea[], $8::bigint[])
  AS u(endpoint_id, sequence, attempts, started_at, duration_ms, status_code, response, reason),
  LATERAL (SELECT ctid FROM deliveries WHERE endpoint_id = u.endpoint_id AND sequence = u.sequence
           LIMIT 1) found
WHERE deliveries.ctid = found.ctid

-- statement: delivery_walk_by_event.sql
SELECT * FROM (
  (SELECT event_id, endpoint_id, sequence FROM deliveries
   WHERE $5::boolean AND event_id >= $1::uuid AND (event_id, endpoint_id) < ($2::uuid, $3::bigint)
   ORDER BY event_id DESC, endpoint_id DESC LIMIT $4::bigint)
  UNION ALL
  (SELECT event_id, endpoint_id, sequence FROM deliveries
   WHERE $6::boolean AND exhausted_reason IS NOT NULL
     AND event_id >= $1::uuid AND (event_id, endpoint_id) < ($2::uuid, $3::bigint)
   ORDER BY event_id DESC, endpoint_id DESC LIMIT $4::bigint)
  UNION ALL
  (SELECT event_id, endpoint_id, sequence FROM queue
   WHERE $7::boolean AND stage = ANY (enum_range(NULL::stage))
     AND event_id >= $1::uuid AND (event_id, endpoint_id) < ($2::uuid, $3::bigint)
   ORDER BY event_id DESC, endpoint_id DESC LIMIT $4::bigint)
) found
ORDER BY event_id DESC, endpoint_id DESC LIMIT $4::bigint

-- statement: delivery_walk_newest.sql
SELECT * FROM (
  (SELECT event_id, endpoint_id, sequence FROM deliveries
   WHERE $5::boolean AND endpoint_id = $1::bigint AND sequence > $2::bigint AND sequence < $3::bigint
   ORDER BY sequence DESC LIMIT $4::bigint)
  UNION ALL
  (SELECT event_id, endpoint_id, sequence FROM deliveries
   WHERE $6::boolean AND exhausted_reason IS NOT NULL
     AND endpoint_id = $1::bigint AND sequence > $2::bigint AND sequence < $3::bigint
   ORDER BY sequence DESC LIMIT $4::bigint)
  UNION ALL
  SELECT entry.* FROM unnest(enum_range(NULL::stage)) AS every(stage),
    LATERAL (SELECT event_id, endpoint_id, sequence FROM queue
             WHERE $7::boolean AND stage = every.stage
               AND endpoint_id = $1::bigint AND sequence > $2::bigint AND sequence < $3::bigint
             ORDER BY sequence DESC LIMIT $4::bigint) entry
) found
ORDER BY sequence DESC LIMIT $4::bigint

-- statement: delivery_walk_of_tenant.sql
SELECT e.id, d.endpoint_id, d.sequence
FROM (SELECT tenant, environment, id FROM events
      WHERE (tenant, environment, id) <= ($6::text, $5::text, $2::uuid)
      ORDER BY tenant DESC, environment DESC, id DESC LIMIT $4::bigint) e
  LEFT JOIN LATERAL (SELECT endpoint_id, sequence FROM deliveries WHERE event_id = e.id OFFSET 0) d
    ON (e.id, d.endpoint_id) < ($2::uuid, $3::bigint)
WHERE (e.tenant, e.environment, e.id) >= ($6::text, $5::text, $1::uuid)
ORDER BY e.tenant DESC, e.environment DESC, e.id DESC, d.endpoint_id DESC LIMIT $4::bigint

-- statement: delivery_walk_oldest.sql
SELECT * FROM (
  (SELECT event_id, endpoint_id, sequence FROM deliveries
   WHERE $5::boolean AND endpoint_id = $1::bigint AND sequence > $2::bigint AND sequence < $3::bigint
   ORDER BY sequence LIMIT $4::bigint)
  UNION ALL
  (SELECT event_id, endpoint_id, sequence FROM deliveries
   WHERE $6::boolean AND exhausted_reason IS NOT NULL
     AND endpoint_id = $1::bigint AND sequence > $2::bigint AND sequence < $3::bigint
   ORDER BY sequence LIMIT $4::bigint)
  UNION ALL
  SELECT entry.* FROM unnest(enum_range(NULL::stage)) AS every(stage),
    LATERAL (SELECT event_id, endpoint_id, sequence FROM queue
             WHERE $7::boolean AND stage = every.stage
               AND endpoint_id = $1::bigint AND sequence > $2::bigint AND sequence < $3::bigint
             ORDER BY sequence LIMIT $4::bigint) entry
) found
ORDER BY sequence LIMIT $4::bigint

-- statement: endpoint_count_sealed.sql
SELECT count(*) FROM endpoints WHERE deleted_at IS NULL AND substr(secrets, 2, 4) = $1::bytea

-- statement: endpoint_delete.sql
UPDATE endpoints SET deleted_at = now(), updated_at = now(), url = '', secrets = '' WHERE id = $1::bigint

-- statement: endpoint_find_ordered.sql
SELECT id FROM endpoints WHERE id = ANY ($1::bigint[]) AND ordered

-- statement: endpoint_find_sealed.sql
SELECT id, secrets FROM endpoints
WHERE deleted_at IS NULL AND substr(secrets, 2, 4) = $1::bytea AND id > $2::bigint
ORDER BY substr(secrets, 2, 4), id LIMIT $3::bigint

-- statement: endpoint_find_subscribed.sql
SELECT wanted.tenant_key, endpoint.*
FROM unnest($1::text[]) AS wanted(tenant_key), LATERAL (
  SELECT id, ordered, customer_types_only, array_to_string(types, ' '), wire_profile, filters FROM endpoints
  WHERE tenant_key = wanted.tenant_key AND deleted_at IS NULL AND status <> 'DISABLED'
  OFFSET 0) endpoint

-- statement: endpoint_find_unpurged.sql
SELECT id FROM endpoints WHERE tenant_key = $1::text AND (types <> '{}' OR audit_format <> 0) LIMIT $2::bigint

-- statement: endpoint_list.sql
SELECT created_at, id,
       labels @> $7::text[] AND (NOT $9::boolean OR (kind = 1 AND NOT internal))
         AND (NOT $8::boolean OR (SELECT failing_since > '-infinity' OR gone FROM lanes WHERE endpoint_id = found.id))
FROM (
  (SELECT created_at, id, labels, kind, internal FROM endpoints
   WHERE $3::text = '' AND $2::text = '' AND environment = $1::text
     AND (created_at, id) > ($4::timestamptz, $5::bigint) AND deleted_at IS NULL
   ORDER BY created_at, id LIMIT $6::bigint)
  UNION ALL
  (SELECT created_at, id, labels, kind, internal FROM endpoints
   WHERE $3::text = '' AND $2::text <> '' AND tenant_key = $2::text
     AND (created_at, id) > ($4::timestamptz, $5::bigint) AND deleted_at IS NULL
   ORDER BY created_at, id LIMIT $6::bigint)
  UNION ALL
  (SELECT created_at, id, labels, kind, internal
   FROM (SELECT * FROM endpoints WHERE external_id = $3::text AND deleted_at IS NULL OFFSET 0) named
   WHERE environment = $1::text AND $2::text IN ('', tenant_key) AND (created_at, id) > ($4::timestamptz, $5::bigint)
   ORDER BY created_at, id LIMIT $6::bigint)
) found
ORDER BY created_at, id

-- statement: endpoint_prune.sql
WITH dead AS MATERIALIZED (
  SELECT id FROM endpoints
  WHERE id > $4::bigint AND deleted_at < $1::timestamptz
    AND (SELECT true FROM deliveries WHERE endpoint_id = endpoints.id ORDER BY sequence LIMIT 1) IS NULL
  ORDER BY id LIMIT $2::bigint
), their_sequences AS (
  DELETE FROM sequences WHERE $3::boolean AND endpoint_id = ANY (ARRAY(TABLE dead))
), their_lanes AS (
  DELETE FROM lanes WHERE $3::boolean AND endpoint_id = ANY (ARRAY(TABLE dead))
), deleted AS (
  DELETE FROM endpoints WHERE $3::boolean AND id = ANY (ARRAY(TABLE dead))
)
SELECT count(*), count(*) = $2::bigint, max(id) FROM dead

-- statement: endpoint_purge.sql
UPDATE endpoints SET deleted_at = coalesce(deleted_at, now()), updated_at = now(), url = '', secrets = '',
                     description = '', types = '{}', wire_profile = '', audit_format = 0,
                     external_id = NULL, labels = '{}', filters = ''
WHERE id = ANY ($1::bigint[])

-- statement: endpoint_read.sql
SELECT e.tenant_key, deleted, e.kind, audit_format, url, description, external_id, array_to_string(types, ' '),
       array_to_string(labels, E'\n'), status, ordered, internal, customer_types_only, created_at, updated_at,
       filters, wire_profile, policy, secrets, consecutive_failures, failing_since,
       circuit_opened_at, circuit_closes_at, last_success_at, last_error, gone
FROM endpoints e, lanes WHERE e.id = $1::bigint AND lanes.endpoint_id = $1::bigint

-- statement: endpoint_read_pull.sql
SELECT tenant_key, kind, customer_types_only,
       (SELECT true FROM holds WHERE scope = ANY (ARRAY[tenant_key, environment, '']) LIMIT 1)
FROM endpoints WHERE id = $1::bigint AND deleted_at IS NULL

-- statement: endpoint_reseal.sql
UPDATE endpoints e SET secrets = r.after
FROM unnest($1::bigint[], $2::bytea[], $3::bytea[]) AS r (id, before, after)
WHERE e.id = r.id AND e.id = ANY ($1::bigint[]) AND e.secrets = r.before
RETURNING e.id

-- statement: endpoint_walk.sql
(SELECT created_at, id FROM endpoints
 WHERE cardinality($2::text[]) = 0 AND environment = $1::text
   AND (created_at, id) >= ($3::timestamptz, $4::bigint) AND deleted_at IS NULL
 ORDER BY created_at, id LIMIT $5::bigint)
UNION ALL
SELECT endpoint.* FROM unnest($2::text[]) AS wanted(tenant_key),
  LATERAL (SELECT created_at, id FROM endpoints
           WHERE tenant_key = wanted.tenant_key
             AND (created_at, id) >= ($3::timestamptz, $4::bigint) AND deleted_at IS NULL
           ORDER BY created_at, id LIMIT $5::bigint) endpoint
ORDER BY 1, 2 LIMIT $5::bigint

-- statement: endpoint_write.sql
INSERT INTO endpoints (id, environment, tenant_key, kind, audit_format, url, description, external_id, types,
                       labels, status, ordered, internal, customer_types_only, filters, wire_profile, secrets)
VALUES ($1::bigint, $2::text, $3::text, $4::bigint, $5::bigint, $6::text, $7::text, nullif($8::text, ''),
        $9::text[], $10::text[], $11::text, $12::boolean, $13::boolean, $14::boolean, $15::bytea, $16::bytea,
        $17::bytea)
ON CONFLICT (id) DO UPDATE SET
  url = excluded.url, description = excluded.description, external_id = excluded.external_id,
  types = excluded.types, labels = excluded.labels, status = excluded.status, ordered = excluded.ordered,
  internal = excluded.internal, customer_types_only = excluded.customer_types_only, filters = excluded.filters,
  wire_profile = excluded.wire_profile, updated_at = now(),
  secrets = coalesce(nullif(excluded.secrets, ''), endpoints.secrets)

-- statement: entry_find_repeated.sql
SELECT first.* FROM unnest($2::text[], $3::text[]) AS wanted(in_scope, key), LATERAL (
  SELECT version, environment, scope, sequence, recorded_at, occurred_at, recorded_by, idempotency_key,
       actor, action, target, actor_key, target_key, actor_label, target_label, ip, context, previous_hash, hash
  FROM audit_logs
  WHERE idempotency_key <> '' AND (idempotency_key, environment, scope) >= (key, $1::text, in_scope)
  ORDER BY idempotency_key, environment, scope LIMIT 1) first
WHERE key <> '' AND (idempotency_key, environment, scope) = (key, $1::text, in_scope)

-- statement: entry_insert.sql
WITH stored AS (
  INSERT INTO audit_logs (version, environment, scope, sequence, recorded_at, occurred_at, recorded_by, idempotency_key,
       actor, action, target, actor_key, target_key, actor_label, target_label, ip, context, previous_hash, hash)
  SELECT * FROM unnest($1::bigint[], $2::text[], $3::text[], $4::bigint[], $5::timestamptz[], $6::timestamptz[],
                       $7::text[], $8::text[], $9::text[], $10::text[], $11::text[], $12::bigint[], $13::bigint[],
                       $14::bytea[], $15::bytea[], $16::bytea[], $17::bytea[], $18::bytea[], $19::bytea[])
  RETURNING environment, scope, sequence, hash
)
INSERT INTO audit_chains (environment, scope, sequence, hash)
SELECT DISTINCT ON (scope) * FROM stored ORDER BY scope, sequence DESC
ON CONFLICT (environment, scope) DO UPDATE SET sequence = excluded.sequence, hash = excluded.hash

-- statement: entry_list.sql
WITH walked AS (
  (SELECT * FROM audit_logs
   WHERE $10::text = 'time' AND environment = $1::text AND recorded_at >= $6::timestamptz
     AND (recorded_at, sequence, scope) < ($7::timestamptz, $8::bigint, $9::text)
   ORDER BY recorded_at DESC, sequence DESC, scope DESC LIMIT $11::bigint)
  UNION ALL
  (SELECT * FROM (SELECT * FROM audit_logs
                  WHERE $10::text = 'scope' AND recorded_at IS NOT NULL
                    AND (scope, environment, recorded_at, sequence) < ($2::text, $1::text, $7::timestamptz, $8::bigint)
                  ORDER BY scope DESC, environment DESC, recorded_at DESC, sequence DESC LIMIT $11::bigint) run
   WHERE scope = $2::text AND environment = $1::text AND recorded_at >= $6::timestamptz)
  UNION ALL
  (SELECT * FROM (SELECT * FROM audit_logs
                  WHERE $10::text = 'actor' AND actor IS NOT NULL
                    AND (actor, environment, recorded_at, sequence, scope)
                      < ($3::text, $1::text, $7::timestamptz, $8::bigint, $9::text)
                  ORDER BY actor DESC, environment DESC, recorded_at DESC, sequence DESC, scope DESC
                  LIMIT $11::bigint) run
   WHERE actor = $3::text AND environment = $1::text AND recorded_at >= $6::timestamptz)
  UNION ALL
  (SELECT * FROM (SELECT * FROM audit_logs
                  WHERE $10::text = 'target' AND target <> ''
                    AND (target, environment, recorded_at, sequence, scope)
                      < ($4::text, $1::text, $7::timestamptz, $8::bigint, $9::text)
                  ORDER BY target DESC, environment DESC, recorded_at DESC, sequence DESC, scope DESC
                  LIMIT $11::bigint) run
   WHERE target = $4::text AND environment = $1::text AND recorded_at >= $6::timestamptz)
)
SELECT version, environment, scope, sequence, recorded_at, occurred_at, recorded_by, idempotency_key,
       actor, action, target, actor_key, target_key, actor_label, target_label, ip, context, previous_hash, hash,
       wanted, n = $11::bigint
FROM (SELECT *, row_number() OVER (ORDER BY recorded_at DESC, sequence DESC, scope DESC) AS n,
             $2::text IN ('', scope) AND $3::text IN ('', actor) AND $4::text IN ('', target)
               AND CASE WHEN right($5::text, 1) = '*' THEN starts_with(action, left($5::text, -1))
                        ELSE $5::text IN ('', action) END AS wanted
      FROM walked) judged
WHERE wanted OR n = $11::bigint
ORDER BY n LIMIT $12::bigint

-- statement: entry_measure_range.sql
SELECT max(sequence), max(through)
FROM (SELECT sequence, bytes, sum(bytes) OVER (ORDER BY sequence ROWS UNBOUNDED PRECEDING) AS through
      FROM audit_logs,
        LATERAL (SELECT 512 + octet_length(scope || idempotency_key || actor || action || target)
                        + octet_length(actor_label) + octet_length(target_label) + octet_length(ip)
                        + octet_length(context) AS bytes) sent
      WHERE environment = $1::text AND scope = $2::text AND sequence > $3::bigint AND sequence <= $4::bigint) entry
WHERE through - bytes < $5::bigint

-- statement: entry_read_range.sql
SELECT version, environment, scope, sequence, recorded_at, occurred_at, recorded_by, idempotency_key,
       actor, action, target, actor_key, target_key, actor_label, target_label, ip, context, previous_hash, hash,
       n = $4::bigint OR through >= $5::bigint
FROM (SELECT *, count(*) OVER so_far AS n, sum(bytes) OVER so_far AS through
      FROM (SELECT *, 512 + octet_length(actor_label) + octet_length(target_label) + octet_length(context) AS bytes
            FROM audit_logs WHERE environment = $1::text AND scope = $2::text AND sequence >= $3::bigint
            ORDER BY sequence LIMIT $4::bigint) entry
      WINDOW so_far AS (ORDER BY sequence ROWS UNBOUNDED PRECEDING)) counted
WHERE through - bytes < $5::bigint
ORDER BY sequence

-- statement: event_blank.sql
UPDATE events SET payload = given.payload, blanked = true
FROM unnest($1::uuid[], $2::text[]) AS given(id, payload),
  LATERAL (SELECT ctid FROM events WHERE id = given.id LIMIT 1) found
WHERE events.ctid = found.ctid

-- statement: event_delete.sql
DELETE FROM events
WHERE ctid = ANY (ARRAY(SELECT (SELECT ctid FROM events WHERE id = dead.id) FROM unnest($1::uuid[]) AS dead(id)))

-- statement: event_erase.sql
DELETE FROM events WHERE ctid = ANY (ARRAY(
  SELECT (SELECT ctid FROM events WHERE id = wanted.id) FROM unnest($2::uuid[]) AS wanted(id)
  WHERE (SELECT true FROM deliveries WHERE event_id = wanted.id LIMIT 1) IS NULL
    AND (SELECT true FROM outbox WHERE event_id = wanted.id) IS NULL
    AND (SELECT true FROM dead_letters WHERE environment = $1::text AND event_id = wanted.id) IS NULL))
RETURNING id

-- statement: event_find_dead.sql
SELECT wanted.id
FROM unnest($1::uuid[]) AS wanted(id)
WHERE (SELECT true FROM deliveries WHERE event_id = wanted.id
         AND (settled_at IS NULL OR settled_at >= $2::timestamptz) LIMIT 1) IS NULL
  AND (SELECT true FROM outbox WHERE event_id = wanted.id) IS NULL
  AND (SELECT true FROM dead_letters
       WHERE environment = (SELECT environment FROM events WHERE id = wanted.id) AND event_id = wanted.id) IS NULL

-- statement: event_find_finished.sql
SELECT wanted.id, event.bytes
FROM (SELECT DISTINCT id FROM unnest($1::uuid[]) id) wanted,
  LATERAL (SELECT octet_length(payload) AS bytes FROM events WHERE id = wanted.id AND NOT blanked LIMIT 1) event
WHERE (SELECT true FROM deliveries WHERE event_id = wanted.id AND settled_at IS NULL LIMIT 1) IS NULL

-- statement: event_find_obstacle.sql
SELECT last_error, (SELECT event_id FROM outbox
                    WHERE tenant_key = own.tenant_key AND ordering_key = own.ordering_key
                    ORDER BY position LIMIT 1)
FROM outbox own WHERE event_id = $1::uuid
UNION ALL
SELECT last_error, NULL FROM dead_letters WHERE environment = $2::text AND event_id = $1::uuid

-- statement: event_find_repeated.sql
SELECT first.id, first.same
FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[])
  WITH ORDINALITY AS u(environment, tenant, idempotency_key, type, payload, n),
  repeated_event(u.environment, u.tenant, u.idempotency_key, u.type, u.payload) first
ORDER BY u.n

-- statement: event_insert.sql
WITH given AS MATERIALIZED (
  SELECT new_event_id() AS id, n, environment, tenant, type, payload,
         coalesce(catalog.strict, false) AND listed.redact IS NULL
           AND NOT starts_with(type, 'postern.') AS refused,
         nullif(idempotency_key, '') AS idempotency_key, nullif(ordering_key, '') AS ordering_key,
         nullif(deliver_at, 'infinity') AS deliver_at, nullif(expires_at, 'infinity') AS expires_at,
         nullif(CASE WHEN own.redact @> listed.redact THEN own.redact ELSE own.redact || listed.redact END, '{}')
           AS redact,
         nullif(traceparent, '') AS traceparent
  FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[],
              $7::timestamptz[], $8::timestamptz[], $9::text[], $10::text[])
    WITH ORDINALITY AS u(environment, tenant, type, payload, idempotency_key, ordering_key,
                         deliver_at, expires_at, pointers, traceparent, n),
    LATERAL (SELECT CASE WHEN pointers <> '' THEN ARRAY(SELECT json_array_elements_text(pointers::json)) END
                    AS redact OFFSET 0) own
    LEFT JOIN LATERAL (SELECT refuse_unknown_types AS strict FROM catalogs
                       WHERE environment = u.environment LIMIT 1) catalog ON true
    LEFT JOIN LATERAL (SELECT redact FROM event_types
                       WHERE environment = u.environment AND name = u.type LIMIT 1) listed ON true
), stored AS (
  INSERT INTO events (id, deliver_at, expires_at, environment, tenant, type, idempotency_key,
                      ordering_key, traceparent, redact, payload)
  SELECT id, deliver_at, expires_at, environment, tenant, type, idempotency_key,
         ordering_key, traceparent, redact, payload
  FROM given WHERE NOT refused ORDER BY environment COLLATE "C", tenant COLLATE "C", idempotency_key COLLATE "C", n
  ON CONFLICT (environment, tenant, idempotency_key) WHERE idempotency_key IS NOT NULL DO NOTHING
  RETURNING id
), fates AS MATERIALIZED (
  SELECT id, n, environment, tenant, ordering_key, deliver_at, refused, id IN (SELECT id FROM stored) AS fresh
  FROM given
), queued AS (
  INSERT INTO outbox (event_id, since, due_at, tenant_key, ordering_key)
  SELECT id, greatest(deliver_at, now()), deliver_at, environment || '/' || tenant, ordering_key
  FROM fates WHERE fresh ORDER BY n
)
SELECT id, fresh, refused FROM fates ORDER BY n

-- statement: event_insert_direct.sql
WITH given AS MATERIALIZED (
  SELECT new_event_id() AS id, * FROM unnest($4::text[], $5::text[]) WITH ORDINALITY AS u(payload, key, n)
), stored AS (
  INSERT INTO events (id, environment, tenant, type, payload, ordering_key)
  SELECT id, $1::text, $2::text, $3::text, payload, nullif(key, '') FROM given
)
SELECT id FROM given ORDER BY n

-- statement: event_lock.sql
SELECT FROM (SELECT DISTINCT id FROM unnest($1::uuid[]) id ORDER BY id) wanted,
  LATERAL (SELECT FROM events WHERE id = wanted.id FOR UPDATE) locked

-- statement: event_mark_discarded.sql
UPDATE events SET discarded_at = now() WHERE id = ANY ($1::uuid[])

-- statement: event_read.sql
SELECT wanted.id, e.tenant_key, e.ordering_key, e.type, e.deliver_at, e.expires_at, e.bytes, e.redacted,
       e.blanked,
       CASE WHEN e.type = 'postern.endpoint.test'
            THEN coalesce((SELECT kind <> 1 OR internal FROM endpoints
                           WHERE id = (SELECT endpoint_id FROM deliveries WHERE event_id = wanted.id LIMIT 1)), true)
       END,
       CASE WHEN e.discarded_at IS NOT NULL THEN 'DISCARDED'
            WHEN (SELECT true FROM outbox WHERE event_id = wanted.id)
              THEN CASE WHEN e.deliver_at > now() THEN 'SCHEDULED' ELSE 'WAITING' END
            WHEN (SELECT true FROM dead_letters WHERE environment = e.environment AND event_id = wanted.id)
              THEN 'DEAD_LETTERED'
            ELSE 'RELAYED' END
FROM unnest($1::uuid[]) WITH ORDINALITY AS wanted(id, n),
  LATERAL (SELECT environment, environment || '/' || tenant AS tenant_key, ordering_key, type, deliver_at,
                  expires_at, octet_length(payload) AS bytes, redact IS NOT NULL AS redacted, blanked,
                  discarded_at
           FROM events WHERE id = wanted.id LIMIT 1) e
ORDER BY wanted.n

-- statement: event_read_payloads.sql
SELECT wanted.id, event.payload
FROM unnest($1::uuid[]) AS wanted(id), LATERAL (SELECT payload FROM events WHERE id = wanted.id LIMIT 1) event

-- statement: event_read_redactions.sql
SELECT wanted.id, pointer.text, CASE WHEN pointer.n = 1 THEN event.payload END
FROM unnest($1::uuid[]) AS wanted(id),
  LATERAL (SELECT redact, payload FROM events WHERE id = wanted.id LIMIT 1) event,
  unnest(event.redact) WITH ORDINALITY AS pointer(text, n)

-- statement: event_show.sql
SELECT pointer.text IS NOT NULL, pointer.text, idempotency_key, traceparent,
       CASE WHEN coalesce(pointer.n, 1) = 1 THEN payload END
FROM events LEFT JOIN unnest(redact) WITH ORDINALITY AS pointer(text, n) ON true
WHERE id = $1::uuid
ORDER BY pointer.n

-- statement: event_try_lock.sql
SELECT locked.id
FROM unnest($1::uuid[]) AS wanted(id),
  LATERAL (SELECT id FROM events WHERE id = wanted.id FOR UPDATE SKIP LOCKED) locked

-- statement: event_walk.sql
SELECT id, number = $4::bigint OR bytes_before + bytes >= $5::bigint,
       coalesce(last_alive < $3::timestamptz, true)
FROM (SELECT id, last_alive, bytes, row_number() OVER walk AS number,
             sum(bytes) OVER walk - bytes AS bytes_before
      FROM (SELECT id, greatest(deliver_at, discarded_at) AS last_alive, pg_column_size(payload) AS bytes
            FROM events WHERE id > $1::uuid AND id < $2::uuid ORDER BY id LIMIT $4::bigint) next
      WINDOW walk AS (ORDER BY id ROWS UNBOUNDED PRECEDING)) chunk
WHERE bytes_before < $5::bigint
ORDER BY id

-- statement: event_walk_newest.sql
SELECT id, 0, 0 FROM (
  (SELECT id FROM events WHERE $6::text = 'all' AND id >= $1::uuid AND id < $2::uuid
   ORDER BY id DESC LIMIT $3::bigint)
  UNION ALL
  SELECT id FROM (SELECT tenant, environment, id FROM events
                  WHERE $6::text = 'tenant' AND (tenant, environment, id) < ($5::text, $4::text, $2::uuid)
                  ORDER BY tenant DESC, environment DESC, id DESC LIMIT $3::bigint) run
  WHERE tenant = $5::text AND environment = $4::text AND id >= $1::uuid
  UNION ALL
  (SELECT event_id FROM outbox WHERE $6::text = 'unrelayed' AND event_id >= $1::uuid AND event_id < $2::uuid
   ORDER BY event_id DESC LIMIT $3::bigint)
  UNION ALL
  (SELECT event_id FROM dead_letters
   WHERE $6::text IN ('unrelayed', 'dead') AND environment = $4::text
     AND event_id >= $1::uuid AND event_id < $2::uuid
   ORDER BY event_id DESC LIMIT $3::bigint)
) found
ORDER BY id DESC LIMIT $3::bigint

-- statement: event_walk_oldest.sql
SELECT id, 0, 0 FROM (
  (SELECT id FROM events WHERE $5::text = '' AND id >= $1::uuid AND id > $6::uuid AND id < $2::uuid
   ORDER BY id LIMIT $3::bigint)
  UNION ALL
  SELECT id FROM (SELECT tenant, environment, id FROM events
                  WHERE $5::text <> '' AND id <> $6::uuid
                    AND (tenant, environment, id) >= ($5::text, $4::text, greatest($1::uuid, $6::uuid))
                  ORDER BY tenant, environment, id LIMIT $3::bigint) run
  WHERE tenant = $5::text AND environment = $4::text AND id < $2::uuid
) found
ORDER BY id

-- statement: external_id_find.sql
SELECT id FROM (SELECT external_id, tenant_key, id FROM endpoints
                WHERE (external_id, tenant_key) >= ($2::text, $1::text) AND external_id IS NOT NULL AND deleted_at IS NULL
                ORDER BY external_id, tenant_key LIMIT 1) nearest
WHERE external_id = $2::text AND tenant_key = $1::text

-- statement: fault_clear.sql
DELETE FROM audit_faults WHERE environment = $1::text AND scope = $2::text

-- statement: fault_record.sql
INSERT INTO audit_faults (environment, scope, fault) VALUES ($1::text, $2::text, $3::bytea)
ON CONFLICT (environment, scope) DO UPDATE SET fault = excluded.fault

-- statement: hold_create.sql
INSERT INTO holds (scope, reason) VALUES ($1::text, $2::text)
ON CONFLICT (scope) DO UPDATE SET reason = coalesce(nullif(excluded.reason, ''), holds.reason)
RETURNING scope, reason, held_at

-- statement: hold_list.sql
SELECT scope, reason, held_at FROM holds WHERE scope IN ('', $1::text) AND scope >= $2::text
UNION ALL
(SELECT scope, reason, held_at FROM holds
 WHERE scope >= $1::text || '/' AND scope < $1::text || '0' AND scope >= $2::text
 ORDER BY scope LIMIT $3::bigint)
ORDER BY scope LIMIT $3::bigint

-- statement: hold_release.sql
WITH released AS (
  DELETE FROM holds WHERE scope = $1::text RETURNING scope
), forgiven AS (
  UPDATE lanes SET failing_since = now()
  WHERE endpoint_id = ANY (ARRAY(
    SELECT endpoint_id FROM lanes
    WHERE troubled AND NOT deleted AND EXISTS (SELECT FROM released)
      AND $1::text IN (tenant_key, split_part(tenant_key, '/', 1), '')
    ORDER BY endpoint_id FOR UPDATE))
)
SELECT scope FROM released

-- statement: installation_survey.sql
SELECT (SELECT count(*) FROM dead_letters),
       (SELECT count(*) FROM lanes WHERE circuit_opened_at > '-infinity' AND NOT deleted),
       (SELECT count(*) FROM holds),
       least((SELECT min(due_at) FROM queue),
             (SELECT min(lease_ends_at) FROM queue WHERE stage = 'leased')),
       (SELECT min(xact_start) FROM pg_stat_activity
        WHERE datname = current_database() AND backend_type = 'client backend'
          AND (backend_xmin IS NOT NULL OR backend_xid IS NOT NULL)),
       (SELECT count(*) FROM audit_faults)

-- statement: key_find.sql
SELECT id, name, environment, tenant, permissions, created_at, revoked_at, expires_at, portal
FROM api_keys WHERE hash = $1::bytea AND revoked_at IS NULL AND coalesce(expires_at, 'infinity') > now()

-- statement: key_insert.sql
INSERT INTO api_keys (id, hash, name, environment, tenant, permissions, expires_at, portal)
VALUES ($1::bigint, $2::bytea, $3::text, $4::text, $5::text, $6::text[], nullif($7::timestamptz, 'infinity'),
        $8::boolean)
RETURNING id, name, environment, tenant, permissions, created_at, revoked_at, expires_at, portal

-- statement: key_list.sql
SELECT id, name, environment, tenant, permissions, created_at, revoked_at, expires_at, portal FROM api_keys
WHERE environment = $1::text AND portal = false AND $2::text IN ('', tenant) AND (created_at, id) > ($3::timestamptz, $4::bigint)
ORDER BY created_at, id LIMIT $5::bigint

-- statement: key_prune.sql
WITH dead AS MATERIALIZED (
  SELECT id FROM api_keys WHERE id > $4::bigint AND least(revoked_at, expires_at) < $1::timestamptz
  ORDER BY id LIMIT $2::bigint
), deleted AS (
  DELETE FROM api_keys WHERE $3::boolean AND id = ANY (ARRAY(TABLE dead))
)
SELECT count(*), count(*) = $2::bigint, max(id) FROM dead

-- statement: key_revoke.sql
UPDATE api_keys SET revoked_at = coalesce(revoked_at, now())
WHERE environment = $1::text AND $2::text IN ('', tenant) AND id = $3::bigint
RETURNING id, name, environment, tenant, permissions, created_at, revoked_at, expires_at, portal

-- statement: key_revoke_tenant.sql
UPDATE api_keys SET revoked_at = now()
WHERE environment = $1::text AND tenant = $2::text AND revoked_at IS NULL
RETURNING id

-- statement: lane_configure.sql
INSERT INTO lanes (endpoint_id, tenant_key, kind, allowance, policy, give_up_after)
VALUES ($1::bigint, $2::text, $3::bigint, $4::bigint, $5::bytea, CASE WHEN $6::boolean THEN $7::interval END)
ON CONFLICT (endpoint_id) DO UPDATE SET policy = excluded.policy, give_up_after = excluded.give_up_after

-- statement: lane_find_claimable.sql
SELECT wanted.id FROM unnest($1::bigint[]) AS wanted(id),
  LATERAL (SELECT tenant_key, run_at FROM lanes WHERE endpoint_id = wanted.id LIMIT 1) lane
WHERE run_at <= now() AND (SELECT true FROM holds WHERE scope = ANY (ARRAY[
        tenant_key, split_part(tenant_key, '/', 1), '']) LIMIT 1) IS NULL

-- statement: lane_find_failing.sql
SELECT wanted.id FROM unnest($1::bigint[]) AS wanted(id)
WHERE (SELECT failing_since > '-infinity' FROM lanes WHERE endpoint_id = wanted.id)
  AND (SELECT ($2::boolean OR NOT internal) AND ($3::boolean OR kind <> 2) AND ($4::boolean OR kind <> 3)
       FROM endpoints WHERE id = wanted.id)

-- statement: lane_find_oldest.sql
SELECT (SELECT min(front.queued_at)
        FROM unnest(enum_range(NULL::stage)) AS stages(stage),
          LATERAL (SELECT queued_at FROM queue WHERE stage = stages.stage AND endpoint_id = $2::bigint
                   ORDER BY sequence LIMIT 50000) front)
FROM lanes
WHERE endpoint_id = $2::bigint AND $1::text IN (tenant_key, split_part(tenant_key, '/', 1))

-- statement: lane_lock.sql
SELECT lane.*
FROM unnest($1::bigint[]) AS wanted(id), LATERAL (
  SELECT endpoint_id, tenant_key, paused, deleted, owed, ready, in_flight, head, allowance,
         rate_clock, held_until, consecutive_failures, failing_since, circuit_opened_at,
         circuit_closes_at, last_success_at, last_error, gone, bytes_in_flight, kind, policy
  FROM lanes WHERE endpoint_id = wanted.id FOR UPDATE) lane

-- statement: lane_measure.sql
SELECT sum(owed), sum(ready) FILTER (WHERE waits_for_us), sum(in_flight),
       sum(owed - ready - in_flight) FILTER (WHERE NOT stopped),
       min((SELECT queued_at FROM queue
            WHERE stage = 'ready' AND endpoint_id = lanes.endpoint_id AND sequence >= lanes.head
            ORDER BY sequence LIMIT 1))
         FILTER (WHERE waits_for_us AND consecutive_failures = 0)
FROM lanes,
  LATERAL (SELECT paused OR deleted OR gone OR circuit_opened_at > '-infinity'
                  OR (SELECT true FROM holds WHERE scope = ANY (ARRAY[
                        tenant_key, split_part(tenant_key, '/', 1), '']) LIMIT 1) IS NOT NULL
                  AS stopped OFFSET 0) endpoint,
  LATERAL (SELECT NOT stopped AND 2 * in_flight < allowance
                  AND run_at <= now() - CASE policy WHEN '' THEN interval '0' ELSE '1 second' END
                  AS waits_for_us) lane
WHERE owed > 0 AND $1::text IN ('', tenant_key, split_part(tenant_key, '/', 1))
  AND $2::bigint IN (0, endpoint_id)

-- statement: lane_peek.sql
SELECT true FROM lanes WHERE tenant_key > '' AND run_at <= now() AND run_at < 'infinity' AND kind <> 2 LIMIT 1

-- statement: lane_pick.sql
WITH RECURSIVE hops(tenant_key, lanes, offered) AS (
  SELECT $1::text COLLATE "C", '{}'::bigint[], 0::bigint
  UNION ALL
  SELECT next.tenant_key, own.lanes, hops.offered + least(coalesce(own.room, 0), $3::bigint)
  FROM hops,
    LATERAL (SELECT tenant_key FROM lanes
             WHERE tenant_key > hops.tenant_key AND run_at <= now() AND run_at < 'infinity' AND kind <> 2
             ORDER BY tenant_key LIMIT 1) next,
    LATERAL (SELECT array_agg(endpoint_id) AS lanes, sum(room) AS room FROM (
               SELECT endpoint_id, greatest(1, least(ready, allowance - in_flight))::integer AS room
               FROM lanes
               WHERE tenant_key = next.tenant_key AND run_at <= now() AND run_at < 'infinity' AND kind <> 2
                 AND (SELECT true FROM holds WHERE scope = ANY (ARRAY[
                        next.tenant_key, split_part(next.tenant_key, '/', 1)]) LIMIT 1) IS NULL
               ORDER BY run_at LIMIT least($4::bigint, $2::bigint)) runnable) own
  WHERE hops.offered < $2::bigint AND NOT EXISTS (SELECT FROM holds WHERE scope = '')
)
SELECT hops.tenant_key, lane.id, endpoint.*
FROM hops, unnest(hops.lanes) AS lane(id),
  LATERAL (SELECT url, internal, customer_types_only, audit_format, wire_profile, secrets
           FROM endpoints WHERE id = lane.id LIMIT 1) endpoint

-- statement: lane_store.sql
UPDATE lanes SET
  paused = u.paused, deleted = u.deleted, owed = u.owed, ready = u.ready, in_flight = u.in_flight,
  head = u.head, allowance = u.allowance, rate_clock = u.rate_clock, held_until = u.held_until,
  run_at = u.run_at, consecutive_failures = u.consecutive_failures, failing_since = u.failing_since,
  circuit_opened_at = u.circuit_opened_at, circuit_closes_at = u.circuit_closes_at,
  last_success_at = u.last_success_at, last_error = u.last_error, gone = u.gone,
  bytes_in_flight = u.bytes_in_flight
FROM unnest($1::bigint[], $2::boolean[], $3::boolean[], $4::bigint[], $5::bigint[], $6::bigint[],
            $7::bigint[], $8::bigint[], $9::timestamptz[], $10::timestamptz[], $11::timestamptz[],
            $12::bigint[], $13::timestamptz[], $14::timestamptz[], $15::timestamptz[],
            $16::timestamptz[], $17::text[], $18::boolean[], $19::bigint[])
  AS u(id, paused, deleted, owed, ready, in_flight, head, allowance, rate_clock, held_until, run_at,
       consecutive_failures, failing_since, circuit_opened_at, circuit_closes_at, last_success_at,
       last_error, gone, bytes_in_flight),
  LATERAL (SELECT ctid FROM lanes WHERE endpoint_id = u.id LIMIT 1) found
WHERE lanes.ctid = found.ctid

-- statement: lane_try_lock.sql
SELECT lane.*
FROM unnest($1::bigint[]) AS wanted(id), LATERAL (
  SELECT endpoint_id, tenant_key, paused, deleted, owed, ready, in_flight, head, allowance,
         rate_clock, held_until, consecutive_failures, failing_since, circuit_opened_at,
         circuit_closes_at, last_success_at, last_error, gone, bytes_in_flight, kind, policy
  FROM lanes WHERE endpoint_id = wanted.id FOR UPDATE SKIP LOCKED) lane

-- statement: line_advance.sql
UPDATE outbox SET parked = false
WHERE ctid = ANY (ARRAY(
  SELECT front.ctid
  FROM (SELECT tenant_key, ordering_key, count(*) AS departed
        FROM unnest($1::text[], $2::text[]) AS u(tenant_key, ordering_key) GROUP BY 1, 2) line,
    LATERAL (SELECT ctid, parked FROM outbox
             WHERE tenant_key = line.tenant_key AND ordering_key = line.ordering_key
             ORDER BY position LIMIT 2 * line.departed) front
  WHERE front.parked))

-- statement: line_lock.sql
SELECT pg_advisory_xact_lock(hashtext(current_schema()), bucket)
FROM (SELECT DISTINCT hashtext(tenant_key || ordering_key) & 63 AS bucket
      FROM unnest($1::text[], $2::text[]) AS u(tenant_key, ordering_key) ORDER BY bucket) buckets

-- statement: line_park.sql
WITH batch AS (
  SELECT * FROM unnest($2::uuid[], $3::text[], $4::text[]) AS u(event_id, tenant_key, ordering_key)
), fronts AS (
  SELECT front.event_id,
         bool_and(front.event_id = ANY (line.events))
           OVER (PARTITION BY line.tenant_key, line.ordering_key ORDER BY front.position) AS in_turn
  FROM (SELECT tenant_key, ordering_key, array_agg(event_id) AS events FROM batch GROUP BY 1, 2) line,
    LATERAL (SELECT event_id, position FROM outbox
             WHERE tenant_key = line.tenant_key AND ordering_key = line.ordering_key
             ORDER BY position LIMIT cardinality(line.events)) front
)
UPDATE outbox SET parked = true, claim_token = NULL, claimed_at = NULL
FROM (SELECT event_id FROM batch EXCEPT SELECT event_id FROM fronts WHERE in_turn) early,
  LATERAL (SELECT ctid FROM outbox WHERE event_id = early.event_id LIMIT 1) found
WHERE outbox.ctid = found.ctid AND outbox.claim_token = $1::bigint
RETURNING early.event_id

-- statement: master_key_choose.sql
INSERT INTO master_keys VALUES ($1::bytea, clock_timestamp(), false)
ON CONFLICT (id) DO UPDATE SET chosen_at = excluded.chosen_at, forgotten = false

-- statement: master_key_forget.sql
INSERT INTO master_keys VALUES ($1::bytea, '-infinity', true)
ON CONFLICT (id) DO UPDATE SET forgotten = true

-- statement: master_key_list.sql
WITH RECURSIVE sealing (id) AS (
  SELECT ''::bytea
  UNION ALL
  SELECT least((SELECT substr(secrets, 2, 4) FROM endpoints
                WHERE deleted_at IS NULL AND substr(secrets, 2, 4) > sealing.id ORDER BY 1 LIMIT 1),
               (SELECT substr(secrets, 2, 4) FROM audit_subjects
                WHERE substr(secrets, 2, 4) > sealing.id ORDER BY 1 LIMIT 1))
  FROM sealing WHERE id IS NOT NULL
), latest AS (
  SELECT id FROM master_keys ORDER BY chosen_at DESC LIMIT 1
)
SELECT id, id IN (TABLE latest) AS is_current, coalesce(forgotten, false)
FROM (SELECT id FROM sealing WHERE id > '' UNION TABLE latest) used LEFT JOIN master_keys USING (id)
ORDER BY is_current DESC, id

-- statement: master_key_lock.sql
LOCK master_keys IN EXCLUSIVE MODE

-- statement: migration_lock.sql
SELECT pg_advisory_xact_lock(hashtext('postern migrations'), hashtext($1::text))

-- statement: migration_record.sql
INSERT INTO migrations (name) VALUES ($1::text)

-- statement: migration_table_find.sql
SELECT EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid AND relname = 'migrations')
FROM pg_namespace n WHERE n.nspname = $1::text

-- statement: name_lock.sql
SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || ' ' || $1::text || ' ' || $2::text, 0))

-- statement: nonce_accept.sql
INSERT INTO nonces (tenant_key, scope, nonce) VALUES ($1::text, $2::text, $3::text)
ON CONFLICT DO NOTHING RETURNING true

-- statement: nonce_find.sql
SELECT true FROM nonces WHERE tenant_key = $1::text AND scope = $2::text AND nonce = $3::text

-- statement: nonce_prune.sql
WITH walked AS MATERIALIZED (
  SELECT ctid, number, accepted_at < $1::timestamptz AS dead FROM nonces
  WHERE number > $4::bigint ORDER BY number LIMIT $2::bigint
), deleted AS (
  DELETE FROM nonces WHERE $3::boolean AND ctid = ANY (ARRAY(SELECT ctid FROM walked WHERE dead))
)
SELECT count(*), count(*) = $2::bigint, max(number) FROM walked WHERE dead

-- statement: outbox_claim.sql
WITH RECURSIVE hops(tenant_key) AS (
  SELECT $2::text COLLATE "C"
  UNION ALL
  SELECT next.tenant_key FROM hops, LATERAL (
    SELECT tenant_key FROM outbox
    WHERE due_at IS NULL AND NOT parked AND tenant_key > hops.tenant_key
    ORDER BY tenant_key LIMIT 1) next
), turn(length) AS (
  SELECT greatest($4::bigint, $3::bigint / greatest(count(*), 1))
  FROM (SELECT FROM hops OFFSET 1 LIMIT $3::bigint / $4::bigint) nearest
), claimed AS (
  UPDATE outbox SET claim_token = $1::bigint, claimed_at = now()
  WHERE ctid = ANY (ARRAY(
    SELECT free.ctid FROM (SELECT tenant_key FROM hops OFFSET 1) tenant, LATERAL (
      SELECT ctid FROM outbox
      WHERE due_at IS NULL AND NOT parked AND tenant_key = tenant.tenant_key
        AND (claimed_at IS NULL OR claimed_at < now() - $5::interval)
      ORDER BY position LIMIT (SELECT length FROM turn) FOR UPDATE SKIP LOCKED) free
    LIMIT $3::bigint))
  RETURNING event_id, tenant_key, position
)
SELECT event_id, tenant_key, (SELECT length FROM turn) FROM claimed ORDER BY position

-- statement: outbox_dead_letter.sql
WITH dead AS (
  DELETE FROM outbox WHERE event_id = $1::uuid AND claim_token = $2::bigint
  RETURNING event_id, tenant_key, attempts
)
INSERT INTO dead_letters (environment, event_id, attempts, last_error)
SELECT split_part(tenant_key, '/', 1), event_id, attempts + 1, $3::text FROM dead
RETURNING event_id

-- statement: outbox_defer.sql
UPDATE outbox SET attempts = attempts + 1, last_error = $3::text, due_at = now() + $4::interval,
                  claim_token = NULL, claimed_at = NULL
WHERE event_id = $1::uuid AND claim_token = $2::bigint

-- statement: outbox_make_due.sql
UPDATE outbox SET due_at = NULL
WHERE ctid = ANY (ARRAY(
  SELECT ctid FROM outbox WHERE due_at <= now() ORDER BY due_at LIMIT $1::bigint FOR UPDATE SKIP LOCKED))

-- statement: outbox_measure.sql
SELECT count(*), count(*) FILTER (WHERE claimed_at >= now() - $2::interval), min(since)
FROM outbox
WHERE (due_at IS NULL OR due_at <= now())
  AND ($1::text = '' OR tenant_key = $1::text OR split_part(tenant_key, '/', 1) = $1::text)

-- statement: outbox_peek.sql
SELECT (SELECT true FROM outbox WHERE due_at IS NULL AND NOT parked AND tenant_key > '' LIMIT 1)
    OR (SELECT true FROM outbox WHERE due_at <= now() LIMIT 1)

-- statement: outbox_postpone.sql
UPDATE outbox SET due_at = now() + $3::interval, last_error = $4::text, claim_token = NULL, claimed_at = NULL
WHERE claim_token = $1::bigint AND ctid = ANY (ARRAY(
  SELECT (SELECT ctid FROM outbox WHERE event_id = claimed.id) FROM unnest($2::uuid[]) AS claimed(id)))

-- statement: outbox_read.sql
SELECT tenant_key, ordering_key, (SELECT type FROM events WHERE id = $1::uuid), attempts
FROM outbox WHERE event_id = $1::uuid

-- statement: outbox_read_claim.sql
SELECT claimed.id, o.tenant_key, o.ordering_key, o.position, e.type, e.expires_at, e.bytes, e.redacted
FROM unnest($2::uuid[]) AS claimed(id),
  LATERAL (SELECT tenant_key, ordering_key, position FROM outbox
           WHERE event_id = claimed.id AND claim_token = $1::bigint LIMIT 1) o,
  LATERAL (SELECT type, expires_at, octet_length(payload) AS bytes, redact IS NOT NULL AS redacted
           FROM events WHERE id = claimed.id LIMIT 1) e
ORDER BY row_number() OVER (PARTITION BY o.tenant_key ORDER BY o.position), random()

-- statement: outbox_release.sql
UPDATE outbox SET claim_token = NULL, claimed_at = NULL
WHERE claim_token = $1::bigint AND ctid = ANY (ARRAY(
  SELECT (SELECT ctid FROM outbox WHERE event_id = claimed.id) FROM unnest($2::uuid[]) AS claimed(id)))

-- statement: outbox_retire.sql
WITH retired AS (
  DELETE FROM outbox
  WHERE claim_token = $1::bigint AND ctid = ANY (ARRAY(
    SELECT (SELECT ctid FROM outbox WHERE event_id = claimed.id) FROM unnest($2::uuid[]) AS claimed(id)))
  RETURNING 1
)
SELECT count(*) FROM retired

-- statement: outbox_withdraw.sql
DELETE FROM outbox WHERE event_id = ANY ($1::uuid[]) RETURNING event_id

-- statement: queue_count.sql
SELECT count(*) FROM (SELECT FROM queue WHERE stage = ANY (enum_range(NULL::stage)) LIMIT $1::bigint) some_entries

-- statement: queue_count_untried.sql
SELECT coalesce(min(n) FILTER (WHERE failed) - 1, count(*)), clock_timestamp()
FROM (SELECT attempts > earlier_attempts AS failed, row_number() OVER (ORDER BY sequence) AS n FROM queue
      WHERE stage = 'ready' AND endpoint_id = $1::bigint AND sequence >= $2::bigint
      ORDER BY sequence LIMIT $3::bigint) front

-- statement: queue_extend.sql
UPDATE queue SET lease_ends_at = now() + $4::interval
WHERE ctid = ANY (ARRAY(
  SELECT (SELECT ctid FROM queue
          WHERE stage = 'leased' AND endpoint_id = u.endpoint_id AND sequence = u.sequence AND token = u.token)
  FROM unnest($1::bigint[], $2::bigint[], $3::bigint[]) AS u(endpoint_id, sequence, token)))
RETURNING stage, endpoint_id, sequence, token

-- statement: queue_find_due.sql
SELECT stage, endpoint_id, sequence, token FROM queue WHERE due_at <= now() ORDER BY due_at LIMIT $1::bigint

-- statement: queue_find_expired.sql
SELECT stage, endpoint_id, sequence, token FROM queue
WHERE expires_at <= now() AND stage <> 'leased' ORDER BY expires_at LIMIT $1::bigint

-- statement: queue_find_front.sql
SELECT front.event_id
FROM queue own,
  LATERAL (SELECT event_id FROM queue WHERE endpoint_id = own.endpoint_id AND line = own.line
           ORDER BY place LIMIT 1) front
WHERE own.stage = 'blocked' AND own.endpoint_id = $1::bigint AND own.sequence = $2::bigint

-- statement: queue_find_hopeless.sql
SELECT entry.stage, entry.endpoint_id, entry.sequence, entry.token
FROM (SELECT endpoint_id, now() - coalesce(give_up_after, $2::interval) AS cutoff FROM lanes
      WHERE troubled AND NOT deleted AND coalesce(give_up_after, $2::interval) > '0'
        AND failing_since <= now() - coalesce(give_up_after, $2::interval)
        AND (SELECT true FROM holds WHERE scope = ANY (ARRAY[
               tenant_key, split_part(tenant_key, '/', 1), '']) LIMIT 1) IS NULL
      OFFSET 0) lane,
  unnest('{ready,waiting,blocked}'::stage[]) AS idle(stage),
  LATERAL (SELECT queued_at FROM queue WHERE stage = idle.stage AND endpoint_id = lane.endpoint_id
           ORDER BY sequence LIMIT 1) first,
  LATERAL (SELECT stage, endpoint_id, sequence, token, queued_at FROM queue
           WHERE first.queued_at <= lane.cutoff AND stage = idle.stage AND endpoint_id = lane.endpoint_id
           ORDER BY sequence LIMIT $1::bigint) entry
WHERE entry.queued_at <= lane.cutoff
LIMIT $1::bigint

-- statement: queue_find_orphans.sql
SELECT entry.*
FROM lanes, unnest('{ready,waiting,blocked}'::stage[]) AS idle(stage),
  LATERAL (SELECT stage, endpoint_id, sequence, token FROM queue
           WHERE stage = idle.stage AND endpoint_id = lanes.endpoint_id LIMIT $1::bigint) entry
WHERE lanes.troubled AND lanes.deleted
LIMIT $1::bigint

-- statement: queue_find_stranded.sql
SELECT stage, endpoint_id, sequence, token FROM queue
WHERE stage = 'leased' AND lease_ends_at <= now() ORDER BY lease_ends_at LIMIT $1::bigint

-- statement: queue_lease.sql
WITH offered AS (
  SELECT entry.ctid, entry.cost, entry.lane_bytes, lane.turn
  FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $7::bigint[])
      WITH ORDINALITY AS lane(id, head, count, bytes, turn),
    LATERAL (SELECT ctid, payload_bytes + 1024 AS cost,
                    sum(payload_bytes + 1024) OVER (ORDER BY sequence ROWS UNBOUNDED PRECEDING) AS lane_bytes
             FROM queue WHERE stage = 'ready' AND endpoint_id = lane.id AND sequence >= lane.head
             ORDER BY sequence LIMIT lane.count) entry
  WHERE entry.lane_bytes <= $4::bigint AND entry.lane_bytes - entry.cost < lane.bytes
), leased AS (
  UPDATE queue SET stage = 'leased', token = $5::bigint, leased_at = now(), lease_ends_at = now() + $6::interval
  WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM (SELECT ctid, sum(cost) OVER (ORDER BY lane_bytes, turn ROWS UNBOUNDED PRECEDING) AS bytes
                      FROM offered) running
    WHERE bytes <= $4::bigint))
  RETURNING endpoint_id, sequence, redacted, event_id, bare_payload, event_id_as_id, payload_bytes, expires_at,
            attempts
)
SELECT endpoint_id, sequence, redacted, event_id, bare_payload, event_id_as_id, event.*,
       attempts, payload_bytes, expires_at <= now()
FROM (SELECT * FROM leased ORDER BY sequence OFFSET 0) entry,
  LATERAL (SELECT type, tenant, idempotency_key, traceparent, payload FROM events
           WHERE id = entry.event_id LIMIT 1) event

-- statement: queue_pick_probe.sql
SELECT sequence
FROM (SELECT sequence, attempts FROM queue
      WHERE stage = 'ready' AND endpoint_id = $1::bigint AND sequence >= $2::bigint
      ORDER BY sequence LIMIT 1000) front
ORDER BY attempts, sequence LIMIT 1

-- statement: queue_put.sql
INSERT INTO queue (stage, endpoint_id, sequence, token, event_id, attempts, payload_bytes, queued_at,
                   due_at, expires_at, bare_payload, event_id_as_id, redacted, own, line, place,
                   earlier_attempts)
SELECT stage::stage, endpoint_id, sequence, token, event_id, attempts, payload_bytes, queued_at,
       nullif(due_at, 'infinity'), nullif(expires_at, 'infinity'), bare_payload, event_id_as_id,
       redacted, own, nullif(line, ''),
       CASE WHEN place <> 0 THEN place WHEN line <> '' THEN nextval('queue_places') END, earlier_attempts
FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::bigint[], $5::uuid[], $6::bigint[],
            $7::bigint[], $8::timestamptz[], $9::timestamptz[], $10::timestamptz[], $11::boolean[],
            $12::boolean[], $13::boolean[], $14::boolean[], $15::text[], $16::bigint[], $17::bigint[])
  AS u(stage, endpoint_id, sequence, token, event_id, attempts, payload_bytes, queued_at, due_at,
       expires_at, bare_payload, event_id_as_id, redacted, own, line, place, earlier_attempts)

-- statement: queue_take.sql
DELETE FROM queue
WHERE ctid = ANY (ARRAY(
  SELECT (SELECT ctid FROM queue
          WHERE stage = u.stage::stage AND endpoint_id = u.endpoint_id AND sequence = u.sequence
            AND token = u.token)
  FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::bigint[])
    AS u(stage, endpoint_id, sequence, token)))
RETURNING stage, endpoint_id, sequence, token, event_id, attempts, payload_bytes, queued_at,
          leased_at, expires_at, bare_payload, event_id_as_id, redacted, own, line, place,
          earlier_attempts

-- statement: queue_unblock.sql
UPDATE queue SET stage = 'ready'
WHERE ctid = ANY (ARRAY(
  SELECT front.ctid
  FROM unnest($1::bigint[], $2::text[]) AS u(endpoint_id, line),
    LATERAL (SELECT ctid, stage FROM queue WHERE endpoint_id = u.endpoint_id AND line = u.line
             ORDER BY place LIMIT 1) front
  WHERE front.stage = 'blocked'))
RETURNING stage, endpoint_id, sequence, token

-- statement: sequence_allocate.sql
INSERT INTO sequences (endpoint_id, last)
SELECT * FROM unnest($1::bigint[], $2::bigint[])
ON CONFLICT (endpoint_id) DO UPDATE SET last = sequences.last + excluded.last
RETURNING endpoint_id, last

-- statement: sequence_find_before.sql
WITH RECURSIVE halves(low, high) AS (
  SELECT 0::bigint, coalesce((SELECT last FROM sequences WHERE endpoint_id = $1::bigint), 0)
  UNION ALL
  SELECT CASE WHEN probe.late THEN low ELSE middle END, CASE WHEN probe.late THEN middle - 1 ELSE high END
  FROM (SELECT low, high, (low + high + 1) / 2 AS middle FROM halves WHERE low < high) half
    LEFT JOIN LATERAL (SELECT created_at >= $2::timestamptz AS late FROM deliveries
                       WHERE endpoint_id = $1::bigint AND sequence <= middle
                       ORDER BY sequence DESC LIMIT 1) probe ON true
)
SELECT max(low) FROM halves

-- statement: sighting_read.sql
SELECT seen_at FROM sightings WHERE service = $1::text

-- statement: sighting_record.sql
INSERT INTO sightings (service, seen_at) VALUES ($1::text, now())
ON CONFLICT (service) DO UPDATE SET seen_at = excluded.seen_at

-- statement: stream_find_behind.sql
SELECT stream.id, stream.wire_profile, stream.tenant_key, chain.scope, chain.sent, chain.sequence
FROM (SELECT id, wire_profile, environment, tenant_key,
             'tenant:' || nullif(substr(tenant_key, length(environment) + 2), '') AS scope,
             environment || '/' || substr(tenant_key, length(environment) + 2) AS event_key,
             (SELECT owed FROM lanes WHERE endpoint_id = id) < $1::bigint AS has_room
      FROM endpoints WHERE kind = 3 AND deleted_at IS NULL AND status <> 'DISABLED' OFFSET 0) stream,
  LATERAL (SELECT * FROM (
             SELECT c.scope, c.sequence,
                    coalesce((SELECT sequence FROM audit_cursors
                              WHERE endpoint_id = stream.id AND scope = c.scope), 0) AS sent
             FROM audit_chains c
             WHERE c.environment = stream.environment
               AND c.scope BETWEEN coalesce(stream.scope, '') AND coalesce(stream.scope, '~') OFFSET 0) seen
           WHERE sequence > sent
             AND (has_room OR (SELECT true FROM queue
                               WHERE endpoint_id = stream.id
                                 AND line = octet_length(event_key) || ':' || event_key || seen.scope
                               ORDER BY place LIMIT 1) IS NULL)
           ORDER BY random() LIMIT $1::bigint) chain
ORDER BY random() LIMIT $2::bigint

-- statement: subject_count_sealed.sql
SELECT count(*) FROM audit_subjects WHERE substr(secrets, 2, 4) = $1::bytea

-- statement: subject_erase.sql
DELETE FROM audit_subjects WHERE subject = $2::text AND environment = $1::text RETURNING id

-- statement: subject_find.sql
SELECT key.*, wanted.subject FROM unnest($2::text[]) AS wanted(subject),
  LATERAL (SELECT id, secrets FROM audit_subjects
           WHERE subject = wanted.subject AND environment = $1::text OFFSET 0) key

-- statement: subject_find_sealed.sql
SELECT id, secrets FROM audit_subjects WHERE substr(secrets, 2, 4) = $1::bytea AND id > $2::bigint
ORDER BY substr(secrets, 2, 4), id LIMIT $3::bigint

-- statement: subject_insert.sql
INSERT INTO audit_subjects (environment, id, subject, secrets)
SELECT $1::text, * FROM unnest($2::bigint[], $3::text[], $4::bytea[])

-- statement: subject_read.sql
SELECT id, secrets FROM audit_subjects WHERE id = ANY ($1::bigint[])

-- statement: subject_reseal.sql
UPDATE audit_subjects s SET secrets = r.after
FROM unnest($1::bigint[], $2::bytea[], $3::bytea[]) AS r (id, before, after)
WHERE s.id = r.id AND s.id = ANY ($1::bigint[]) AND s.secrets = r.before
RETURNING s.id

-- statement: table_find_bloated.sql
SELECT format('%I.%I', current_schema(), name),
       pg_has_role((SELECT relowner FROM pg_class WHERE oid = name::regclass), 'USAGE')
       OR pg_has_role('pg_database_owner', 'USAGE')
       OR CASE WHEN current_setting('server_version_num')::integer >= 170000
               THEN has_table_privilege(name, 'MAINTAIN') ELSE false END
FROM unnest('{outbox,queue,lanes}'::text[]) name
WHERE pg_stat_get_dead_tuples(name::regclass) > 5000 + pg_stat_get_live_tuples(name::regclass) / 10

-- statement: target_list.sql
(SELECT endpoint_id FROM deliveries WHERE event_id = ANY (ARRAY[$1::uuid]) AND endpoint_id > $3::bigint
 ORDER BY event_id, endpoint_id LIMIT $4::bigint)
UNION
SELECT endpoint.id FROM unnest($2::text[]) AS wanted(tenant_key),
  LATERAL (SELECT id FROM endpoints
           WHERE tenant_key = ANY (ARRAY[wanted.tenant_key]) AND id > $3::bigint AND deleted_at IS NULL
           ORDER BY tenant_key, id LIMIT $4::bigint) endpoint
ORDER BY 1 LIMIT $4::bigint

-- statement: target_read.sql
SELECT e.id, ordered, customer_types_only, array_to_string(types, ' '), wire_profile, filters,
       e.tenant_key, url, e.kind <> 1 OR internal, deleted, created_at, hold.held_at, hold.scope, e.kind, status,
       policy, consecutive_failures, failing_since,
       circuit_opened_at, circuit_closes_at, last_success_at, last_error, gone
FROM lanes, endpoints e
  LEFT JOIN LATERAL (SELECT held_at, scope FROM holds
                     WHERE scope = ANY (ARRAY['', e.environment, e.tenant_key])
                     ORDER BY scope LIMIT 1) hold ON true
WHERE e.id = $1::bigint AND lanes.endpoint_id = $1::bigint

-- statement: traffic_count.sql
INSERT INTO traffic (minute, environment, band, attempts)
SELECT * FROM unnest($1::timestamptz[], $2::text[], $3::bigint[], $4::bigint[])
ON CONFLICT (minute, environment, band) DO UPDATE SET attempts = traffic.attempts + excluded.attempts

-- statement: traffic_prune.sql
WITH span AS MATERIALIZED (
  SELECT max(minute) AS last, count(*) = $2::bigint AS more
  FROM (SELECT minute FROM traffic WHERE minute > to_timestamp($4::bigint) AND minute < $1::timestamptz
        ORDER BY minute LIMIT $2::bigint) first
), dead AS MATERIALIZED (
  SELECT ctid FROM traffic WHERE minute > to_timestamp($4::bigint) AND minute <= (SELECT last FROM span)
), deleted AS (
  DELETE FROM traffic WHERE $3::boolean AND ctid = ANY (ARRAY(TABLE dead))
)
SELECT (SELECT count(*) FROM dead), more, extract(epoch FROM last)::bigint FROM span

-- statement: traffic_read.sql
SELECT date_bin($4::interval, minute, $2::timestamptz), band, sum(attempts) FROM traffic
WHERE minute >= $2::timestamptz AND minute < $3::timestamptz AND environment = $1::text
GROUP BY 1, 2

-- statement: type_count.sql
SELECT count(*) FROM event_types WHERE environment = $1::text

-- statement: type_count_emitted.sql
SELECT type, sum(events) FROM usage
WHERE starts_with(tenant_key, $1::text || '/') AND type > $2::text AND $3::text IN ('', type)
  AND NOT starts_with(type, 'postern.')
GROUP BY type ORDER BY type LIMIT $4::bigint

-- statement: type_delete.sql
DELETE FROM event_types WHERE environment = $1::text AND name = $2::text RETURNING name

-- statement: type_list.sql
SELECT to_json(listed) FROM (
  SELECT name, customer_visible, description, example, no_consumer_reason, redact FROM event_types
  WHERE environment = $1::text AND name > $2::text AND $3::text IN ('', name) AND (customer_visible OR NOT $4::boolean)
  ORDER BY name LIMIT $5::bigint) listed

-- statement: type_list_consumers.sql
SELECT array_to_string(types, ' '), customer_types_only, count(*),
       array_to_string((array_agg(id ORDER BY created_at, id))[:$2::bigint], ' ')
FROM endpoints WHERE environment = $1::text AND deleted_at IS NULL AND status <> 'DISABLED'
GROUP BY types, customer_types_only ORDER BY min(created_at)

-- statement: type_list_visible.sql
SELECT name FROM event_types WHERE environment = $1::text AND customer_visible

-- statement: type_write.sql
INSERT INTO event_types (environment, name, customer_visible, description, example, no_consumer_reason, redact)
VALUES ($1::text, $2::text, $3::boolean, $4::text, $5::text, $6::text, $7::text[])
ON CONFLICT (environment, name) DO UPDATE SET
  customer_visible = excluded.customer_visible, description = excluded.description, example = excluded.example,
  no_consumer_reason = excluded.no_consumer_reason, redact = excluded.redact

-- statement: usage_count.sql
INSERT INTO usage (day, tenant_key, type, events, deliveries)
SELECT current_date, tenant_key COLLATE "C", type COLLATE "C", count(*), sum(deliveries)
FROM unnest($1::text[], $2::text[], $3::bigint[]) AS u(tenant_key, type, deliveries)
GROUP BY 2, 3 ORDER BY 2, 3
ON CONFLICT (day, tenant_key, type) DO UPDATE
  SET events = usage.events + excluded.events, deliveries = usage.deliveries + excluded.deliveries

-- statement: usage_count_backfill.sql
INSERT INTO usage (day, tenant_key, type, events, deliveries)
SELECT current_date, tenant_key COLLATE "C", type COLLATE "C", 0, count(*)
FROM unnest($1::text[], $2::text[]) AS u(tenant_key, type)
GROUP BY 2, 3 ORDER BY 2, 3
ON CONFLICT (day, tenant_key, type) DO UPDATE SET deliveries = usage.deliveries + excluded.deliveries

-- statement: usage_list.sql
WITH RECURSIVE days(day) AS (
  SELECT min(day) FROM usage WHERE day >= $1::timestamptz::date
  UNION ALL
  SELECT (SELECT min(day) FROM usage WHERE day > days.day) FROM days WHERE day < $2::timestamptz::date
)
SELECT counted.*
FROM days, LATERAL (
  SELECT day, tenant_key, type, events, deliveries FROM usage
  WHERE day = days.day AND tenant_key < $4::text
    AND CASE WHEN $5::text = '*' THEN NOT starts_with(type, 'postern.')
             WHEN right($5::text, 1) = '*' THEN starts_with(type, left($5::text, -1))
             ELSE $5::text IN ('', type) END
    AND tenant_key >= greatest($3::text COLLATE "C", CASE WHEN days.day = $6::timestamptz::date THEN $7::text END)
    AND (day, tenant_key, type) > ($6::timestamptz::date, $7::text, $8::text)
  ORDER BY tenant_key, type LIMIT $9::bigint) counted
WHERE days.day <= $2::timestamptz::date
LIMIT $9::bigint

-- statement: usage_prune.sql
WITH next AS (
  SELECT day FROM usage
  WHERE day >= date '1970-01-01' + least($4::bigint, 1e6)::integer AND day < $1::timestamptz::date
  ORDER BY day LIMIT 1
), deleted AS (
  DELETE FROM usage
  WHERE $3::boolean AND ctid = ANY (ARRAY(
    SELECT ctid FROM usage WHERE day = (SELECT day FROM next) LIMIT $2::bigint))
  RETURNING 1
)
SELECT CASE WHEN $3::boolean THEN (SELECT count(*) FROM deleted)
            ELSE (SELECT count(*) FROM usage WHERE day = next.day) END,
       true, day - date '1970-01-01' + (NOT $3::boolean)::integer
FROM next
