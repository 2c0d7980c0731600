-- returns: scope text
DELETE FROM holds WHERE scope = @scope::text RETURNING scope
