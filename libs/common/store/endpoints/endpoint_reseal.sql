-- An endpoint that has been written since it was read is left as it is now.
-- returns: id bigint
WITH change AS (SELECT * FROM unnest(@changes) AS u(id bigint, before bytea, after bytea))
UPDATE endpoints SET secrets = change.after FROM change
-- The array keeps the planner to the primary key, whatever the statistics say.
WHERE endpoints.id = ANY (ARRAY(SELECT id FROM change)) AND endpoints.id = change.id
  AND secrets = change.before
RETURNING change.id
