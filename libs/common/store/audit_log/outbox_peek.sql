-- returns: number bigint
SELECT number FROM audit_outbox ORDER BY environment, scope, number LIMIT 1
