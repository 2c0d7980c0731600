-- A source has the same functions, with another way to store an event.
{{migrations/0033_functions: migrations/0033_store}}

-- Whoever may call emit() may call what is new beside it.
DO $$
DECLARE
  plain constant text := 'emit(text, %s, text, text, text, timestamptz, timestamptz, text[], text, text)';
  channelled constant text := 'emit(text, %s, text[], text, text, timestamptz, timestamptz, text[], text, text, text)';
  added text;
  payload text;
  grantee record;
BEGIN
  REVOKE ALL ON FUNCTION trace_context FROM PUBLIC;
  FOR added, payload IN
    VALUES (channelled, 'text'), (channelled, 'json'), (channelled, 'jsonb'), ('emit_change()', 'text')
  LOOP
    added := format(added, payload);
    EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', added);
    FOR grantee IN
      SELECT CASE acl.grantee WHEN 0 THEN 'PUBLIC' ELSE acl.grantee::regrole::text END AS name, acl.is_grantable
      FROM pg_proc, aclexplode(proacl) acl WHERE pg_proc.oid = format(plain, payload)::regprocedure
    LOOP
      EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %s %s', added, grantee.name,
                     CASE WHEN grantee.is_grantable THEN 'WITH GRANT OPTION' END);
    END LOOP;
  END LOOP;
END $$;

-- Where the first migrations were applied by hand, their functions may have a search_path that lets a host's
-- temporary table stand in for one of Postern's.
ALTER FUNCTION accept_nonce SET search_path FROM CURRENT;
ALTER FUNCTION nonce_seen SET search_path FROM CURRENT;
