-- returns: stage stage, endpoint_id bigint, sequence bigint, token bigint
SELECT stage, endpoint_id, sequence, token FROM queue
WHERE due_at <= now() AND endpoint_id <> ALL (@except::bigint[]) ORDER BY due_at LIMIT @limit::bigint
