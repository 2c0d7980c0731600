SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || ' ' || @tenant_key::text || ' ' || @name::text, 0))
