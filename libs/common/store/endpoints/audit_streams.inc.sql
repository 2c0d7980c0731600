-- The audit streams. The condition is that of the index endpoints_audit_streams. A tenant's stream has
-- only one scope, and `event_key` is the tenant key of a stream's events.
SELECT id, wire_profile, environment, tenant_key, {{endpoints/receives}} AS receives,
       'audit_checkpoints' = ANY (features) AS gets_checkpoints,
       'tenant:' || nullif(substr(tenant_key, length(environment) + 2), '') AS only_scope,
       environment || '/' || substr(tenant_key, length(environment) + 2) AS event_key
FROM endpoints WHERE kind = 3 AND deleted_at IS NULL OFFSET 0
