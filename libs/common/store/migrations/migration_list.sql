-- The checksum is read by way of JSON, because a schema from before migration 9 has no such column.
-- returns: name text, checksum text
SELECT name, to_json(migrations) ->> 'checksum' AS checksum FROM migrations ORDER BY name
