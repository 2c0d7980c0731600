-- returns: tenant_key text, application_key text, uid_key text, name text, contact_email text,
--   metadata bytea, rate_limit integer, created_at timestamptz, updated_at timestamptz
SELECT {{tenants/columns}} FROM tenants WHERE tenant_key = @tenant_key::text
