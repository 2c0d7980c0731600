-- returns: id bigint, name text, environment text, tenant text, permissions text[],
--   created_at timestamptz, revoked_at timestamptz?, expires_at timestamptz?, portal boolean,
--   rate_limit integer
UPDATE api_keys SET revoked_at = coalesce(revoked_at, now()) WHERE id = @id::bigint
RETURNING {{api_keys/columns}}
