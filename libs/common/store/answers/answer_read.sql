-- returns: began_at timestamptz, request bytea, answered boolean, answer bytea
SELECT began_at, request, answer IS NOT NULL AS answered, answer FROM answers WHERE identity = @identity::bytea
