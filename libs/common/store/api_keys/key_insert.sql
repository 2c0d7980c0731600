-- returns: id bigint, name text, environment text, tenant text, permissions text[],
--   created_at timestamptz, revoked_at timestamptz?, expires_at timestamptz?, portal boolean,
--   rate_limit integer
INSERT INTO api_keys (id, hash, name, environment, tenant, permissions, expires_at, portal, rate_limit)
VALUES (@id::bigint, @hash::bytea, @name::text, @environment::text, @tenant::text, @permissions::text[],
        nullif(@expires_at::timestamptz, 'infinity'),
        @portal::boolean, @rate_limit::bigint)
RETURNING {{api_keys/columns}}
