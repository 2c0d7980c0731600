-- returns: id bigint, name text, environment text, tenant text, permissions text[],
--   created_at timestamptz, revoked_at timestamptz?, expires_at timestamptz?, portal boolean
SELECT {{api_keys/columns}}
FROM api_keys WHERE hash = @hash::bytea AND revoked_at IS NULL AND coalesce(expires_at, 'infinity') > now()
