tenant_key, application_key, uid_key, name, contact_email, metadata, rate_limit, created_at, updated_at
