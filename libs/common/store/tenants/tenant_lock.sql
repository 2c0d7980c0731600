-- returns: fresh boolean
INSERT INTO tenants (tenant_key, name, contact_email, metadata, rate_limit) VALUES (@tenant_key::text, '', '', '', 0)
ON CONFLICT (tenant_key) DO UPDATE SET name = tenants.name
RETURNING created_at = now() AS fresh
