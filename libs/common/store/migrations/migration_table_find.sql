-- Returns no row if the schema is missing.
-- returns: has_table boolean
SELECT EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid AND relname = 'migrations') AS has_table
FROM pg_namespace n WHERE n.nspname = @schema::text
