-- The start of emit(). Its rules are those of libs/common/domain/events/event.cc, and a test holds the two to
-- the same verdicts.
  new_id uuid := new_event_id();
  new_environment text COLLATE "C" := coalesce(emit.environment, 'default');
  new_tenant text COLLATE "C" := coalesce(emit.tenant, '');
  new_traceparent text;
  checked json;
  -- Counted repeats are slow in regular expressions, so lengths are tested apart.
  -- The arguments take on the caller's collation, which may not allow matching.
  fault text := CASE
    WHEN emit.type IS NULL OR octet_length(emit.type) NOT BETWEEN 1 AND 255
      OR emit.type COLLATE "C" ~ '[^A-Za-z0-9_.:/-]' THEN 'type: must be 1 to 255 of A-Za-z0-9_.:/-'
    WHEN starts_with(emit.type COLLATE "C", 'postern.') THEN 'type: types that begin postern. are reserved'
    WHEN emit.payload IS NULL THEN 'payload: is required'
    WHEN octet_length(emit.payload) > 1048576 THEN 'payload: is larger than 1 MiB'
  END;
BEGIN
  -- PL/pgSQL prepares an expression anew in each transaction, so the common call does not reach the rarely
  -- needed ones.
  IF fault IS NULL AND new_channels IS NOT NULL THEN
    fault := CASE
      WHEN cardinality(new_channels) > 10 THEN 'channels: has more than 10'
      WHEN EXISTS (SELECT FROM unnest(new_channels) name
                   WHERE coalesce(octet_length(name), 0) NOT BETWEEN 1 AND 255
                     OR name COLLATE "C" ~ '[^A-Za-z0-9_.:/-]')
        THEN 'channels: each must be 1 to 255 of A-Za-z0-9_.:/-'
    END;
  END IF;
  IF fault IS NULL AND (octet_length(new_tenant) > 255 OR num_nonnulls(
      emit.idempotency_key, emit.ordering_key, emit.deliver_at, emit.expires_at, emit.redact,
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
      WHEN octet_length(emit.environment) NOT BETWEEN 1 AND 63 OR new_environment ~ '[^A-Za-z0-9_.-]'
        THEN 'environment: must be 1 to 63 of A-Za-z0-9_.-'
    END;
    IF fault IS NULL AND emit.redact IS NOT NULL THEN
      fault := redact_fault(emit.redact COLLATE "C");
    END IF;
    new_traceparent := trace_context(emit.traceparent);
  END IF;
  IF fault IS NULL THEN
    -- The block writes nothing, so it costs the host no subtransaction id.
    BEGIN
      checked := emit.payload::json;
      IF octet_length(emit.payload)
           - octet_length(replace(replace(emit.payload COLLATE "C", '[', ''), '{', '')) > 128 THEN
        IF json_deeper_than(emit.payload, 128) THEN
          RAISE statement_too_complex;
        END IF;
      END IF;
    EXCEPTION
      WHEN data_exception THEN fault := 'payload: is not valid JSON';
      WHEN statement_too_complex THEN fault := 'payload: is nested deeper than 128 levels';
    END;
  END IF;
  IF fault IS NOT NULL THEN
    RAISE invalid_parameter_value USING MESSAGE = fault;
  END IF;
