-- The first entries with these idempotency keys. One that is archived comes without personal fields.
-- returns: version smallint, environment text, scope text, sequence bigint,
--   recorded_at timestamptz, occurred_at timestamptz, recorded_by text, idempotency_key text,
--   actor text, action text, target text, actor_key bigint, target_key bigint, actor_label bytea,
--   target_label bytea, ip bytea, context bytea, previous_hash bytea, hash bytea
SELECT first.* FROM unnest(@keys) AS wanted(in_scope text, key text), LATERAL (
  (SELECT {{audit_log/record_columns}}
   FROM audit_logs
   WHERE idempotency_key <> '' AND (idempotency_key, environment, scope) >= (key, @environment::text, in_scope)
   ORDER BY idempotency_key, environment, scope LIMIT 1)
  UNION ALL
  (SELECT NULL, environment, scope, sequence, recorded_at, occurred_at, recorded_by, idempotency_key, actor,
          action, target, NULL, NULL, NULL, NULL, NULL, NULL, previous_hash, hash
   FROM audit_archived_keys WHERE (idempotency_key, environment, scope) = (key, @environment, in_scope)
   LIMIT 1)) first
WHERE key <> '' AND (idempotency_key, environment, scope) = (key, @environment, in_scope)
