-- Leases are few and lie together in the primary key, so they need no index by time.
-- returns: stage stage, endpoint_id bigint, sequence bigint, token bigint
SELECT stage, endpoint_id, sequence, token FROM queue
WHERE stage = 'leased' AND lease_ends_at <= now() AND endpoint_id <> ALL (@except::bigint[])
ORDER BY lease_ends_at LIMIT @limit::bigint
