-- Only a purge leaves an endpoint with neither types nor an audit format.
-- returns: id bigint
SELECT id FROM endpoints WHERE tenant_key = @tenant_key::text AND (types <> '{}' OR audit_format <> 0)
LIMIT @limit::bigint
