-- An empty @tenant means any.
-- returns: id bigint, name text, environment text, tenant text, permissions text[],
--   created_at timestamptz, revoked_at timestamptz?, expires_at timestamptz?, portal boolean
SELECT {{api_keys/columns}} FROM api_keys
WHERE environment = @environment::text AND portal = false AND @tenant::text IN ('', tenant)
  AND (created_at, id) > (@after_time::timestamptz, @after_id::bigint)
ORDER BY created_at, id LIMIT @limit::bigint
