SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || ' alias ' || @alias_key::text, 0))
