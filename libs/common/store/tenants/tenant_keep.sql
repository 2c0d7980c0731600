-- returns: rate_limit integer
SELECT rate_limit FROM tenants WHERE tenant_key = @tenant_key::text FOR UPDATE
