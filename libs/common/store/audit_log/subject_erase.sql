-- returns: id bigint
DELETE FROM audit_subjects WHERE subject = @subject::text AND environment = @environment::text RETURNING id
