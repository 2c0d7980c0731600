INSERT INTO audit_subjects (environment, id, subject, secrets)
SELECT @environment::text, id, subject, secrets FROM unnest(@keys) AS u(id bigint, subject text, secrets bytea)
