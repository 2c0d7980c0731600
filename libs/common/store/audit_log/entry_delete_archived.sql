-- Deletes the next of a chain's entries up to @last, and keeps what their idempotency keys need. It
-- also deletes some of the checkpoints before @last.
-- returns: deleted bigint, last bigint?, more boolean
WITH gone AS (
  DELETE FROM audit_logs WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM audit_logs
    WHERE environment = @environment::text AND scope = @scope::text AND sequence > @after::bigint
      AND sequence <= @last::bigint
    ORDER BY sequence LIMIT @limit::bigint))
  RETURNING sequence, recorded_at, occurred_at, idempotency_key, environment, scope, recorded_by, actor,
            action, target, previous_hash, hash
), kept AS (
  INSERT INTO audit_archived_keys (sequence, recorded_at, occurred_at, idempotency_key, environment, scope,
                                   recorded_by, actor, action, target, previous_hash, hash)
  SELECT * FROM gone WHERE idempotency_key <> '' ON CONFLICT DO NOTHING
), signed AS (
  DELETE FROM audit_checkpoints WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM audit_checkpoints WHERE environment = @environment AND scope = @scope AND sequence < @last
    ORDER BY sequence LIMIT @limit))
  RETURNING sequence
)
SELECT count(*) AS deleted, max(sequence) AS last,
       @limit IN (count(*), (SELECT count(*) FROM signed)) AS more
FROM gone
