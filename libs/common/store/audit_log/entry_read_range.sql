-- A chain's entries from the sequence @first on, until there are @limit of them or they reach
-- @max_bytes. `more` marks a last row after which others may follow.
-- returns: version smallint, environment text, scope text, sequence bigint,
--   recorded_at timestamptz, occurred_at timestamptz, recorded_by text, idempotency_key text,
--   actor text, action text, target text, actor_key bigint, target_key bigint, actor_label bytea,
--   target_label bytea, ip bytea, context bytea, previous_hash bytea, hash bytea, more boolean
SELECT {{audit_log/record_columns}},
       n = @limit::bigint OR through >= @max_bytes::bigint AS more
FROM (SELECT *, count(*) OVER so_far AS n, sum(bytes) OVER so_far AS through
      FROM (SELECT *, 512 + octet_length(actor_label) + octet_length(target_label) + octet_length(context) AS bytes
            FROM audit_logs WHERE environment = @environment::text AND scope = @scope::text
              AND sequence >= @first::bigint
            ORDER BY sequence LIMIT @limit) entry
      WINDOW so_far AS (ORDER BY sequence ROWS UNBOUNDED PRECEDING)) counted
WHERE through - bytes < @max_bytes
ORDER BY sequence
