UPDATE tenants SET name = @name::text, contact_email = @contact_email::text, metadata = @metadata::bytea,
                   rate_limit = @rate_limit::bigint, application_key = @application_key::text,
                   uid_key = nullif(@uid_key::text, ''), updated_at = now()
WHERE tenant_key = @tenant_key::text
