-- Deletes the first rows of the next @chains chains, which share @limit evenly, and returns them.
-- returns: environment text, scope text, occurred_at timestamptz, action text, actor text, target text,
--   idempotency_key text, actor_label text, target_label text, ip text, context text
WITH RECURSIVE hops(environment, scope, n) AS (
  SELECT @after_environment::text COLLATE "C", @after_scope::text COLLATE "C", 0
  UNION ALL
  SELECT next.environment, next.scope, hops.n + 1
  FROM hops, LATERAL (SELECT environment, scope FROM audit_outbox
                      WHERE (environment, scope) > (hops.environment, hops.scope)
                      ORDER BY environment, scope LIMIT 1) next
  WHERE hops.n < @chains::bigint
), taken AS (
  DELETE FROM audit_outbox WHERE ctid = ANY (ARRAY(
    SELECT front.ctid
    FROM hops, LATERAL (SELECT ctid FROM audit_outbox WHERE environment = hops.environment AND scope = hops.scope
                        ORDER BY number LIMIT @limit::bigint / (SELECT greatest(max(n), 1) FROM hops)) front
    WHERE hops.n > 0))
  RETURNING *
)
SELECT environment, scope, occurred_at, action, actor, target, idempotency_key, actor_label, target_label, ip,
       context
FROM taken ORDER BY environment, scope, number
