-- returns: id bigint
UPDATE audit_subjects SET secrets = change.after
FROM unnest(@changes) AS change(id bigint, before bytea, after bytea)
WHERE audit_subjects.id = change.id AND secrets = change.before
RETURNING change.id
