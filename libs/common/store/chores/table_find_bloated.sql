-- Finds the busy tables that have many dead rows, and says whether this role may vacuum each.
-- returns: name text, may_vacuum boolean
SELECT format('%I.%I', current_schema(), name) AS name,
       pg_has_role((SELECT relowner FROM pg_class WHERE oid = name::regclass), 'USAGE')
       OR pg_has_role('pg_database_owner', 'USAGE')
       OR CASE WHEN current_setting('server_version_num')::integer >= 170000
               THEN has_table_privilege(name, 'MAINTAIN') ELSE false END AS may_vacuum
FROM unnest('{outbox,queue,lanes,audit_outbox}'::text[]) name
WHERE pg_stat_get_dead_tuples(name::regclass) > 5000 + pg_stat_get_live_tuples(name::regclass) / 10
