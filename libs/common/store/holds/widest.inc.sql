-- The widest hold that covers a tenant key. This is the rule for whether an endpoint is held.
-- takes: tenant_key
SELECT scope, held_at FROM holds WHERE scope = ANY ({{holds/scopes_of: {{tenant_key}}}}) ORDER BY scope LIMIT 1
