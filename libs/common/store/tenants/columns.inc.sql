tenant_key, name, contact_email, metadata, rate_limit, created_at, updated_at
