-- returns: id bigint, name text, environment text, tenant text, permissions text[],
--   created_at timestamptz, revoked_at timestamptz?, expires_at timestamptz?, portal boolean,
--   rate_limit integer, hash bytea
SELECT found.* FROM unnest(@hashes::bytea[]) AS wanted(hash), LATERAL (
  SELECT {{api_keys/columns}}, hash FROM api_keys
  WHERE hash = wanted.hash AND revoked_at IS NULL AND coalesce(expires_at, 'infinity') > now() LIMIT 1) found
