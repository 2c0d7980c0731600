-- Cuts a range of entries at about @max_bytes as they are sent, and returns where it ends and its
-- size.
-- returns: last bigint?, bytes bigint
SELECT max(sequence) AS last, max(through) AS bytes
FROM (SELECT sequence, bytes, sum(bytes) OVER (ORDER BY sequence ROWS UNBOUNDED PRECEDING) AS through
      FROM audit_logs,
        LATERAL (SELECT 512 + octet_length(scope || idempotency_key || actor || action || target)
                        + octet_length(actor_label) + octet_length(target_label) + octet_length(ip)
                        + octet_length(context) AS bytes) sent
      WHERE environment = @environment::text AND scope = @scope::text AND sequence > @after::bigint
        AND sequence <= @last::bigint) entry
WHERE through - bytes < @max_bytes::bigint
