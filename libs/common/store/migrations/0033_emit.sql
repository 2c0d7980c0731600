-- A source has the same functions, with another way to store an event.
{{migrations/0033_functions: migrations/0033_store}}

-- An array of plain events is checked and stored as a set. Whatever is in doubt, at fault or has more than
-- these five fields goes through emit(), which has the last word on every rule.
CREATE FUNCTION emit_many(events json) RETURNS text[]
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
  plain boolean;
  ids uuid[];
  types text[];
  payloads text[];
  tenants text[];
  ordering_keys text[];
  environments text[];
BEGIN
  BEGIN
    SELECT array_agg(new_event_id()), array_agg(type), array_agg(payload), array_agg(tenant),
           array_agg(nullif(ordering_key, '')), array_agg(environment),
           bool_and((members = num_nonnulls(type, payload, given_tenant, ordering_key, given_environment)
             AND octet_length(type) BETWEEN 1 AND 255 AND type !~ '[^A-Za-z0-9_.:/-]'
             AND NOT starts_with(type, 'postern.')
             AND octet_length(tenant) <= 255 AND coalesce(octet_length(ordering_key), 0) <= 255
             AND (given_environment IS NULL
                  OR octet_length(environment) BETWEEN 1 AND 63 AND environment !~ '[^A-Za-z0-9_.-]')
             AND octet_length(payload) <= 1048576 AND payload::json IS NOT NULL
             AND (octet_length(payload) - octet_length(replace(replace(payload, '[', ''), '{', '')) <= 128
                  OR NOT json_deeper_than(payload, 128))) IS TRUE)
    INTO ids, types, payloads, tenants, ordering_keys, environments, plain
    FROM json_array_elements(emit_many.events) element,
      LATERAL (SELECT count(*) FILTER (WHERE value IS NOT NULL OR key NOT IN ({{migrations/0033_fields}})) AS members,
                      min(value COLLATE "C") FILTER (WHERE key = 'type') AS type,
                      min(value COLLATE "C") FILTER (WHERE key = 'payload') AS payload,
                      min(value) FILTER (WHERE key = 'tenant') AS given_tenant,
                      min(value) FILTER (WHERE key = 'ordering_key') AS ordering_key,
                      min(value COLLATE "C") FILTER (WHERE key = 'environment') AS given_environment
               FROM json_each_text(element.value)) given,
      LATERAL (SELECT coalesce(given_tenant, '') AS tenant,
                      coalesce(given_environment, 'default') AS environment) filled;
  EXCEPTION WHEN data_exception OR statement_too_complex THEN
    plain := false;
  END;
  IF plain IS NOT TRUE OR EXISTS (
      SELECT FROM (SELECT DISTINCT * FROM unnest(environments, types) u(environment, type)) used
      JOIN catalogs c ON c.environment = used.environment COLLATE "C" AND refuse_unknown_types
      WHERE NOT EXISTS (SELECT FROM event_types t
                        WHERE t.environment = c.environment AND t.name = used.type COLLATE "C")) THEN
    RETURN emit_each(emit_many.events);
  END IF;

  INSERT INTO events (id, environment, tenant, type, ordering_key, payload, redact)
  SELECT u.*, (SELECT nullif(redact, '{}') FROM event_types t
               WHERE t.environment = u.environment COLLATE "C" AND t.name = u.type COLLATE "C")
  FROM unnest(ids, environments, tenants, types, ordering_keys, payloads)
    u(id, environment, tenant, type, ordering_key, payload);
  INSERT INTO outbox (event_id, since, tenant_key, ordering_key)
  SELECT id, clock_timestamp(), environment || '/' || tenant, ordering_key
  FROM unnest(ids, environments, tenants, ordering_keys) u(id, environment, tenant, ordering_key);
  RETURN ARRAY(SELECT 'evt_' || replace(id::text, '-', '') FROM unnest(ids) id);
END $$;

{{migrations/0033_many_overloads}}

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
    VALUES (channelled, 'text'), (channelled, 'json'), (channelled, 'jsonb'), ('emit_change()', 'text'),
           ('emit_many(%s)', 'text'), ('emit_many(%s)', 'json'), ('emit_many(%s)', 'jsonb'), ('emit_each(json)', 'json')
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
