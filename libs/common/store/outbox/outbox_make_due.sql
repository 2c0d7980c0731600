-- returns: count bigint, lowest bigint?
WITH made_due AS (
  UPDATE outbox SET due_at = NULL
  WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM outbox WHERE due_at <= now() ORDER BY due_at LIMIT @limit::bigint FOR UPDATE SKIP LOCKED))
  RETURNING position
)
SELECT count(*), min(position) AS lowest FROM made_due
