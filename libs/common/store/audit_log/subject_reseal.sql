-- returns: id bigint
WITH change AS (SELECT * FROM unnest(@changes) AS u(id bigint, before bytea, after bytea))
UPDATE audit_subjects SET secrets = change.after FROM change
-- The array keeps the planner to the primary key, whatever the statistics say.
WHERE audit_subjects.id = ANY (ARRAY(SELECT id FROM change)) AND audit_subjects.id = change.id
  AND secrets = change.before
RETURNING change.id
