-- A new function has no list of rights, which means that anyone may call it, and a later GRANT writes that
-- down first. A grant to PUBLIC that someone meant comes after the owner's.
-- returns: lost boolean
SELECT EXISTS (SELECT FROM pg_proc JOIN pg_namespace n ON n.oid = pronamespace
               WHERE nspname = @schema::text AND proname = 'new_event_id'
                 AND (proacl IS NULL OR starts_with(proacl[1]::text, '='))) AS lost
