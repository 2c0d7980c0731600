-- returns: count bigint
SELECT count(*) FROM (SELECT FROM endpoints
                      WHERE certificate_expires_at < now() + @within::interval AND deleted_at IS NULL
                      ORDER BY certificate_expires_at LIMIT @limit::bigint) expiring
