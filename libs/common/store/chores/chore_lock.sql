-- returns: locked boolean
SELECT CASE WHEN @wait::boolean THEN pg_advisory_xact_lock(key) IS NOT NULL
            ELSE pg_try_advisory_xact_lock(key) END AS locked
FROM hashtextextended(current_schema() || '/chore/' || @name::text, 0) key
