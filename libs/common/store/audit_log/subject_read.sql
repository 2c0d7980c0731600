-- returns: id bigint, secrets bytea
SELECT id, secrets FROM audit_subjects WHERE id = ANY (@ids::bigint[])
