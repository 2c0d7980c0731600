-- returns: count bigint
SELECT count(*) FROM endpoints WHERE deleted_at IS NULL AND substr(secrets, 2, 4) = @key_id::bytea
