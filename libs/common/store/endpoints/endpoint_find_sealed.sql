-- returns: id bigint, secrets bytea
SELECT id, secrets FROM endpoints
WHERE deleted_at IS NULL AND substr(secrets, 2, 4) = @key_id::bytea AND id > @after::bigint
ORDER BY substr(secrets, 2, 4), id LIMIT @limit::bigint
