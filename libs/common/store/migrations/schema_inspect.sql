-- returns: has_table boolean, version integer
SELECT EXISTS (SELECT FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
               WHERE nspname = @schema::text AND relname = 'migrations') AS has_table,
       {{migrations/version: @schema}} AS version
