-- How many migrations a schema's objects show it to have, for when its table of them is empty or missing, as
-- after pg_dump --schema-only. The first release has no schema_version(), and audit_logs is in its last one.
-- takes: schema
coalesce(
    (SELECT substring(prosrc FROM '[0-9]+')::integer FROM pg_proc JOIN pg_namespace n ON n.oid = pronamespace
     WHERE nspname = {{schema}} AND proname = 'schema_version'),
    (SELECT 8 FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
     WHERE nspname = {{schema}} AND relname = 'audit_logs'),
    0)
