-- Counts the users of each feature, among the @limit endpoints that changed last.
-- returns: name text, count bigint
SELECT name, count(*)
FROM (SELECT features FROM endpoints WHERE features <> '{}' AND deleted_at IS NULL
      ORDER BY updated_at DESC LIMIT @limit::bigint) users, unnest(features) name
GROUP BY name ORDER BY name
