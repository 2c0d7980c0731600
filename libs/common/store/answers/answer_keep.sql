UPDATE answers SET applied = true, answer = @answer::bytea, tenant_key = @tenant_key::text
WHERE identity = @identity::bytea AND token = @token::bigint
