-- A request that is already out is left alone, since it may yet succeed.
-- returns: stage stage, endpoint_id bigint, sequence bigint, token bigint
SELECT stage, endpoint_id, sequence, token FROM queue
WHERE expires_at <= now() AND stage <> 'leased' AND endpoint_id <> ALL (@except::bigint[])
ORDER BY expires_at LIMIT @limit::bigint
