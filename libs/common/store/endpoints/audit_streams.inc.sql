-- The audit streams that take new entries. The condition is that of the index
-- endpoints_audit_streams.
SELECT id, wire_profile, environment, tenant_key FROM endpoints WHERE kind = 3 AND {{endpoints/receives}}
