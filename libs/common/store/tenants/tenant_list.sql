-- An environment's keys go on with a slash, and '0' is the next character.
-- returns: tenant_key text, application_key text, uid_key text, name text, contact_email text,
--   metadata bytea, rate_limit integer, created_at timestamptz, updated_at timestamptz
SELECT {{tenants/columns}} FROM tenants
WHERE tenant_key > @environment::text || '/' || @after::text AND tenant_key < @environment || '0'
ORDER BY tenant_key LIMIT @limit::bigint
