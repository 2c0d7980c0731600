-- An empty @tenant means any. The tenant's branch is one range, cut short afterwards, which only
-- api_keys_of_tenant can serve.
-- returns: id bigint, name text, environment text, tenant text, permissions text[],
--   created_at timestamptz, revoked_at timestamptz?, expires_at timestamptz?, portal boolean,
--   rate_limit integer
(SELECT {{api_keys/columns}} FROM api_keys
 WHERE @tenant::text = '' AND environment = @environment::text AND portal = false
   AND (created_at, id) > (@after_time::timestamptz, @after_id::bigint)
 ORDER BY created_at, id LIMIT @limit::bigint)
UNION ALL
SELECT * FROM (SELECT {{api_keys/columns}} FROM api_keys
               WHERE @tenant <> '' AND tenant >= tenant
                 AND (tenant, environment, portal, created_at, id)
                   > (@tenant, @environment, false, @after_time, @after_id)
               ORDER BY tenant, environment, portal, created_at, id LIMIT @limit) run
WHERE tenant = @tenant AND environment = @environment AND NOT portal
ORDER BY created_at, id
