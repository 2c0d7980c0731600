-- It also moves the heads of their chains, which must be locked.
WITH stored AS (
  INSERT INTO audit_logs ({{audit_log/record_columns}})
  SELECT {{audit_log/record_columns}}
  FROM unnest(@records) AS u(
    version bigint, environment text, scope text, sequence bigint, recorded_at timestamptz,
    occurred_at timestamptz, recorded_by text, idempotency_key text, actor text, action text, target text,
    actor_key bigint, target_key bigint, actor_label bytea, target_label bytea, ip bytea, context bytea,
    previous_hash bytea, hash bytea)
  RETURNING environment, scope, sequence, hash
)
INSERT INTO audit_chains (environment, scope, sequence, hash)
SELECT DISTINCT ON (scope) * FROM stored ORDER BY scope, sequence DESC
ON CONFLICT (environment, scope) DO UPDATE SET sequence = excluded.sequence, hash = excluded.hash
