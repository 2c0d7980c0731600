-- returns: count bigint
SELECT count(*) FROM audit_subjects WHERE substr(secrets, 2, 4) = @key_id::bytea
