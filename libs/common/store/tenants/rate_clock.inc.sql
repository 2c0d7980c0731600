-- When a tenant's rate limit allows its next request, or NULL if it has none.
-- takes: tenant_key
(SELECT CASE WHEN rate_limit > 0 THEN rate_clock END FROM tenants WHERE tenants.tenant_key = {{tenant_key}} LIMIT 1)
