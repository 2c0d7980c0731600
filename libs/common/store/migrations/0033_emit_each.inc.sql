-- Calls emit() for each element of an array, and names the one at fault. It runs as its caller.
CREATE OR REPLACE FUNCTION emit_each(events json) RETURNS text[] LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
  ids text[] := '{}';
  element json;
  payload text;
  others json;
  unknown text;
  repeats boolean;
  given record;
BEGIN
  IF json_typeof(events) IS DISTINCT FROM 'array' THEN
    RAISE invalid_parameter_value USING MESSAGE = 'events: must be a JSON array';
  END IF;
  BEGIN
    FOR element IN SELECT json_array_elements(events) LOOP
      IF json_typeof(element) <> 'object' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'type: is required, so each event must be an object';
      END IF;
      -- PostgreSQL decodes every string on its way to a member, and refuses \u0000 and lone surrogates, which
      -- a payload may have. So those escapes are disguised until the members are apart.
      SELECT min(value) FILTER (WHERE key = 'payload' AND value <> 'null'),
             json_object_agg(key, value::json) FILTER (WHERE key <> 'payload'),
             min(key) FILTER (WHERE key NOT IN ({{migrations/0033_fields}})), count(*) > count(DISTINCT key)
      INTO payload, others, unknown, repeats
      FROM (SELECT key, replace(replace(value::text, E'\\n~u', E'\\u'), '~t', '~') AS value
            FROM json_each(replace(replace(element::text, '~', '~t'), E'\\u', E'\\n~u')::json)) members;
      IF unknown IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s: is not a field of an event', left(unknown, 100));
      ELSIF repeats THEN
        RAISE invalid_parameter_value USING MESSAGE = 'has a field twice';
      END IF;
      IF starts_with(payload, '"') THEN
        payload := payload::json #>> '{}';
      END IF;
      SELECT * INTO given FROM json_to_record(coalesce(others, '{}')) AS fields(
        type text, channels text[], tenant text, idempotency_key text, deliver_at timestamptz,
        expires_at timestamptz, redact text[], traceparent text, environment text, ordering_key text);
      ids := ids || emit(given.type, payload, given.channels, given.tenant, given.idempotency_key,
                         given.deliver_at, given.expires_at, given.redact, given.traceparent, given.environment,
                         given.ordering_key);
    END LOOP;
  EXCEPTION WHEN data_exception OR unique_violation THEN
    RAISE USING ERRCODE = CASE SQLSTATE WHEN '23505' THEN SQLSTATE ELSE '22023' END,
      MESSAGE = format('events[%s]%s%s', cardinality(ids),
                       CASE WHEN SQLERRM ~ '^[^ ]+: ' THEN '.' ELSE ': ' END, SQLERRM);
  END;
  RETURN ids;
END $$;
