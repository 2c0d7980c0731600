-- returns: rate_limit integer
DELETE FROM tenants WHERE tenant_key = @tenant_key::text RETURNING rate_limit
