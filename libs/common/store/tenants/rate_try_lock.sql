-- returns: tenant_key text, rate_limit integer, rate_clock timestamptz
SELECT tenant.* FROM unnest(@tenant_keys::text[]) AS wanted(tenant_key), LATERAL (
  SELECT tenant_key, rate_limit, rate_clock FROM tenants WHERE tenant_key = wanted.tenant_key
  LIMIT 1 FOR UPDATE SKIP LOCKED) tenant
