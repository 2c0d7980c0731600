id, name, environment, tenant, permissions, created_at, revoked_at, expires_at, portal, rate_limit
