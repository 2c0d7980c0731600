-- One of the two branches runs. Each keeps strictly between two keys.
-- returns: tenant_key text, application_key text, uid_key text, name text, contact_email text,
--   metadata bytea, rate_limit integer, created_at timestamptz, updated_at timestamptz
(SELECT {{tenants/columns}} FROM tenants
 WHERE NOT @descending::boolean AND application_key > @above::text AND application_key < @below::text
 ORDER BY application_key LIMIT @limit::bigint)
UNION ALL
(SELECT {{tenants/columns}} FROM tenants
 WHERE @descending AND application_key > @above AND application_key < @below
 ORDER BY application_key DESC LIMIT @limit)
