-- An endpoint that has channels keeps its types in channel_types, and in `types` one that nobody emits.
-- So the first release, which would ignore the channels, writes it no delivery.
ALTER TABLE endpoints ADD COLUMN channels text[] NOT NULL DEFAULT '{}', ADD COLUMN channel_types text[];

-- This is emit() with channels. So that calls without them do not become ambiguous, they are required, and
-- every other position keeps its type, which puts ordering_key last. It does not share a body with the
-- other, because one more function call would slow every host's transaction.
CREATE FUNCTION emit(
  type text, payload text, channels text[], tenant text DEFAULT NULL, idempotency_key text DEFAULT NULL,
  deliver_at timestamptz DEFAULT NULL, expires_at timestamptz DEFAULT NULL, redact text[] DEFAULT NULL,
  traceparent text DEFAULT NULL, environment text DEFAULT NULL, ordering_key text DEFAULT NULL
) RETURNS text LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
  new_id uuid := new_event_id();
  new_environment text COLLATE "C" := coalesce(emit.environment, 'default');
  new_tenant text COLLATE "C" := coalesce(emit.tenant, '');
  new_type text COLLATE "C" := emit.type;
  new_redact text[] COLLATE "C" := emit.redact;
  new_channels text[] := nullif(ARRAY(SELECT unnest(emit.channels)), '{}');
  only_known boolean;
  always text[] COLLATE "C";
  checked json;
  same boolean;
  -- Counted repeats are slow in regular expressions, so lengths are tested apart.
  -- The arguments take on the caller's collation, which may not allow matching.
  fault text := CASE
    WHEN emit.type IS NULL OR octet_length(emit.type) NOT BETWEEN 1 AND 255
      OR emit.type COLLATE "C" ~ '[^A-Za-z0-9_.:/-]' THEN 'type: must be 1 to 255 of A-Za-z0-9_.:/-'
    WHEN starts_with(emit.type COLLATE "C", 'postern.') THEN 'type: types that begin postern. are reserved'
    WHEN emit.payload IS NULL THEN 'payload: is required'
    WHEN octet_length(emit.payload) > 1048576 THEN 'payload: is larger than 1 MiB'
    WHEN cardinality(new_channels) > 10 THEN 'channels: has more than 10'
    WHEN EXISTS (SELECT FROM unnest(new_channels) name
                 WHERE coalesce(octet_length(name), 0) NOT BETWEEN 1 AND 255
                   OR name COLLATE "C" ~ '[^A-Za-z0-9_.:/-]')
      THEN 'channels: each must be 1 to 255 of A-Za-z0-9_.:/-'
  END;
BEGIN
  -- PL/pgSQL prepares an expression anew in each transaction, so the common
  -- call does not reach the rarely needed ones.
  IF fault IS NULL AND (octet_length(new_tenant) > 255 OR num_nonnulls(
      emit.idempotency_key, emit.ordering_key, emit.deliver_at, emit.expires_at,
      emit.traceparent, emit.environment) > 0) THEN
    fault := CASE
      WHEN octet_length(new_tenant) > 255 THEN 'tenant: is longer than 255 bytes'
      WHEN octet_length(emit.idempotency_key) > 255 THEN 'idempotency_key: is longer than 255 bytes'
      WHEN octet_length(emit.ordering_key) > 255 THEN 'ordering_key: is longer than 255 bytes'
      WHEN emit.ordering_key <> '' AND emit.deliver_at IS NOT NULL
        THEN 'ordering_key: cannot be combined with deliver_at'
      WHEN emit.deliver_at < '1970-01-01Z' OR emit.deliver_at >= '10000-01-01Z'
        THEN 'deliver_at: must be in the years 1970 to 9999'
      WHEN emit.expires_at < '1970-01-01Z' OR emit.expires_at >= '10000-01-01Z'
        THEN 'expires_at: must be in the years 1970 to 9999'
      WHEN emit.expires_at <= emit.deliver_at THEN 'expires_at: must be after deliver_at'
      WHEN translate(emit.traceparent, '123456789abcdef', '000000000000000')
        NOT IN ('', '00-00000000000000000000000000000000-0000000000000000-00')
        THEN 'traceparent: must be 2, 32, 16 and 2 lower-case hex digits, joined by dashes'
      WHEN octet_length(emit.environment) NOT BETWEEN 1 AND 63 OR new_environment ~ '[^A-Za-z0-9_.-]'
        THEN 'environment: must be 1 to 63 of A-Za-z0-9_.-'
    END;
  END IF;
  IF fault IS NULL AND emit.redact IS NOT NULL THEN
    fault := redact_fault(emit.redact COLLATE "C");
  END IF;
  IF fault IS NULL THEN
    -- The block writes nothing, so it costs the host no subtransaction id.
    BEGIN
      checked := emit.payload::json;
      IF octet_length(emit.payload)
           - octet_length(replace(replace(emit.payload COLLATE "C", '[', ''), '{', '')) > 128
         AND json_deeper_than(emit.payload COLLATE "C", 128) THEN
        RAISE statement_too_complex;
      END IF;
    EXCEPTION
      WHEN data_exception THEN fault := 'payload: is not valid JSON';
      WHEN statement_too_complex THEN fault := 'payload: is nested deeper than 128 levels';
    END;
  END IF;
  -- Two plain look-ups cost less than a join, and without a catalogue there is one.
  SELECT refuse_unknown_types INTO only_known FROM catalogs WHERE environment = new_environment;
  IF FOUND THEN
    SELECT redact INTO always FROM event_types WHERE environment = new_environment AND name = new_type;
    IF FOUND THEN
      new_redact := CASE WHEN new_redact @> always THEN new_redact ELSE new_redact || always END;
    ELSIF only_known AND fault IS NULL THEN
      fault := format('type: %s is not in the catalogue, and this environment refuses unknown types', new_type);
    END IF;
  END IF;
  IF fault IS NOT NULL THEN
    RAISE invalid_parameter_value USING MESSAGE = fault;
  END IF;

  IF coalesce(emit.idempotency_key, '') = '' THEN
    INSERT INTO events (id, deliver_at, expires_at, environment, tenant, type, ordering_key,
                        traceparent, redact, payload, channels)
    VALUES (new_id, emit.deliver_at, emit.expires_at, new_environment, new_tenant, emit.type,
            nullif(emit.ordering_key, ''), nullif(emit.traceparent, ''), nullif(new_redact, '{}'),
            emit.payload, new_channels);
  ELSE
    LOOP
      INSERT INTO events (id, deliver_at, expires_at, environment, tenant, type, idempotency_key,
                          ordering_key, traceparent, redact, payload, channels)
      VALUES (new_id, emit.deliver_at, emit.expires_at, new_environment, new_tenant, emit.type,
              emit.idempotency_key, nullif(emit.ordering_key, ''), nullif(emit.traceparent, ''),
              nullif(new_redact, '{}'), emit.payload, new_channels)
      ON CONFLICT (environment, tenant, idempotency_key) WHERE idempotency_key IS NOT NULL DO NOTHING;
      EXIT WHEN FOUND;

      SELECT id, same INTO new_id, same
      FROM repeated_event(new_environment, new_tenant, emit.idempotency_key, emit.type, emit.payload);
      IF same THEN
        RETURN 'evt_' || replace(new_id::text, '-', '');
      ELSIF NOT same THEN
        RAISE unique_violation USING MESSAGE = 'idempotency_key: was used with another type or payload';
      END IF;
      -- The first event was deleted in between, so the key is free again.
      new_id := new_event_id();
    END LOOP;
  END IF;

  INSERT INTO outbox (event_id, since, due_at, tenant_key, ordering_key)
  VALUES (new_id, greatest(emit.deliver_at, clock_timestamp()), emit.deliver_at,
          new_environment || '/' || new_tenant, nullif(emit.ordering_key, ''));
  RETURN 'evt_' || replace(new_id::text, '-', '');
END $$;

CREATE FUNCTION emit(
  type text, payload json, channels text[], tenant text DEFAULT NULL, idempotency_key text DEFAULT NULL,
  deliver_at timestamptz DEFAULT NULL, expires_at timestamptz DEFAULT NULL, redact text[] DEFAULT NULL,
  traceparent text DEFAULT NULL, environment text DEFAULT NULL, ordering_key text DEFAULT NULL
) RETURNS text
RETURN emit(type, payload::text, channels, tenant, idempotency_key, deliver_at, expires_at, redact,
            traceparent, environment, ordering_key);

CREATE FUNCTION emit(
  type text, payload jsonb, channels text[], tenant text DEFAULT NULL, idempotency_key text DEFAULT NULL,
  deliver_at timestamptz DEFAULT NULL, expires_at timestamptz DEFAULT NULL, redact text[] DEFAULT NULL,
  traceparent text DEFAULT NULL, environment text DEFAULT NULL, ordering_key text DEFAULT NULL
) RETURNS text
RETURN emit(type, payload::text, channels, tenant, idempotency_key, deliver_at, expires_at, redact,
            traceparent, environment, ordering_key);

-- Whoever may call one of the three others may call its like.
DO $$
DECLARE
  payload text;
  plain regprocedure;
  added regprocedure;
  grantee record;
BEGIN
  FOREACH payload IN ARRAY ARRAY['text', 'json', 'jsonb'] LOOP
    plain := format('emit(text, %s, text, text, text, timestamptz, timestamptz, text[], text, text)', payload);
    added := format('emit(text, %s, text[], text, text, timestamptz, timestamptz, text[], text, text, text)', payload);
    EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', added);
    FOR grantee IN
      SELECT CASE acl.grantee WHEN 0 THEN 'PUBLIC' ELSE acl.grantee::regrole::text END AS name, acl.is_grantable
      FROM pg_proc, aclexplode(proacl) acl WHERE pg_proc.oid = plain
    LOOP
      EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %s %s', added, grantee.name,
                     CASE WHEN grantee.is_grantable THEN 'WITH GRANT OPTION' END);
    END LOOP;
  END LOOP;
END $$;

-- This comes last, because it stops hosts from emitting until the commit.
ALTER TABLE events ADD COLUMN channels text[];
