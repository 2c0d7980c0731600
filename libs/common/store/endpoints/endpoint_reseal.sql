-- An endpoint that has been written since it was read is left as it is now.
-- returns: id bigint
UPDATE endpoints SET secrets = change.after
FROM unnest(@changes) AS change(id bigint, before bytea, after bytea)
WHERE endpoints.id = change.id AND secrets = change.before
RETURNING change.id
