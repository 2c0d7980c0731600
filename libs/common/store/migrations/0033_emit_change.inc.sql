-- A trigger that emits a row's changes. It runs as its caller, because turning a row into JSON can call
-- the host's own casts.
CREATE OR REPLACE FUNCTION emit_change() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT SET timezone = 'UTC' AS $$
DECLARE
  argument text;
  option text;
  value text;
  field text;
  fields text[] := '{}';
  redact text[];
  tenant text := 'NULL';
  ordering_key text := 'NULL';
  environment text;
  query text;
  latest record;
  earlier record;
BEGIN
  IF TG_WHEN <> 'AFTER' OR TG_LEVEL <> 'ROW' THEN
    RAISE invalid_parameter_value USING MESSAGE = format('emit_change: %I must be AFTER and FOR EACH ROW', TG_NAME);
  END IF;
  FOREACH argument IN ARRAY coalesce(TG_ARGV[1:], '{}') LOOP
    option := CASE WHEN strpos(argument, '=') > 0 THEN btrim(split_part(argument, '=', 1)) ELSE '' END;
    value := btrim(substr(argument, strpos(argument, '=') + 1));
    field := format('($1).%I', value);
    IF option IN ('', 'redact') AND field <> ALL (fields) THEN
      fields := fields || field;
    END IF;
    CASE option
      WHEN '' THEN NULL;
      WHEN 'redact' THEN redact := redact || ('/' || replace(replace(value, '~', '~0'), '/', '~1'));
      WHEN 'tenant' THEN tenant := field;
      WHEN 'ordering_key' THEN ordering_key := field;
      WHEN 'environment' THEN environment := value;
      ELSE RAISE invalid_parameter_value USING MESSAGE =
        format('emit_change: %s is not tenant, ordering_key, redact or environment', option);
    END CASE;
  END LOOP;
  IF fields = '{}' THEN
    RAISE invalid_parameter_value USING MESSAGE =
      format('emit_change: %I must name a type and the columns to send, as in (''invoice'', ''id'')', TG_NAME);
  END IF;

  query := format('SELECT row_to_json(sent.*)::text AS payload, %s::text AS tenant, %s::text AS ordering_key '
                  'FROM (SELECT %s) sent', tenant, ordering_key, array_to_string(fields, ', '));
  EXECUTE query INTO latest USING CASE TG_OP WHEN 'DELETE' THEN OLD ELSE NEW END;
  IF TG_OP = 'UPDATE' THEN
    EXECUTE query INTO earlier USING OLD;
    IF earlier.payload = latest.payload AND earlier.tenant IS NOT DISTINCT FROM latest.tenant THEN
      RETURN NULL;
    END IF;
  END IF;
  PERFORM emit(TG_ARGV[0] || CASE TG_OP WHEN 'INSERT' THEN '.created' WHEN 'UPDATE' THEN '.updated' ELSE '.deleted' END,
               latest.payload, tenant => latest.tenant, ordering_key => latest.ordering_key, redact => redact,
               environment => environment);
  RETURN NULL;
END $$;
