-- returns: id bigint, secrets bytea, subject text
SELECT key.*, wanted.subject FROM unnest(@subjects::text[]) AS wanted(subject),
  LATERAL (SELECT id, secrets FROM audit_subjects
           WHERE subject = wanted.subject AND environment = @environment::text OFFSET 0) key
