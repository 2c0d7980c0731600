-- returns: id bigint, name text, environment text, tenant text, permissions text[],
--   created_at timestamptz, revoked_at timestamptz?, expires_at timestamptz?, portal boolean,
--   rate_limit integer
SELECT {{api_keys/columns}} FROM api_keys WHERE id = @id::bigint
