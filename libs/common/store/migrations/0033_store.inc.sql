-- The end of emit() in Postern's own database.
DECLARE
  new_type text COLLATE "C" := emit.type;
  new_redact text[] COLLATE "C" := emit.redact;
  only_known boolean;
  always text[] COLLATE "C";
  same boolean;
BEGIN
  -- Two plain look-ups cost less than a join, and without a catalogue there is one.
  SELECT refuse_unknown_types INTO only_known FROM catalogs WHERE environment = new_environment;
  IF FOUND THEN
    SELECT redact INTO always FROM event_types WHERE environment = new_environment AND name = new_type;
    IF FOUND THEN
      new_redact := CASE WHEN new_redact @> always THEN new_redact ELSE new_redact || always END;
    ELSIF only_known THEN
      RAISE invalid_parameter_value USING MESSAGE =
        format('type: %s is not in the catalogue, and this environment refuses unknown types', new_type);
    END IF;
  END IF;

  IF coalesce(emit.idempotency_key, '') = '' THEN
    {{migrations/0033_insert}};
  ELSE
    LOOP
      IF current_setting('transaction_isolation') = 'read committed' THEN
        {{migrations/0033_insert}}
        ON CONFLICT (environment, tenant, idempotency_key) WHERE idempotency_key IS NOT NULL DO NOTHING;
        EXIT WHEN FOUND;
      ELSE
        -- Under a snapshot the insert fails if Postern has since changed the first event, as when it blanks
        -- one. Looking for that event beforehand would make serializable hosts conflict over unrelated keys.
        BEGIN
          {{migrations/0033_insert}}
          ON CONFLICT (environment, tenant, idempotency_key) WHERE idempotency_key IS NOT NULL DO NOTHING;
          EXIT WHEN FOUND;
        EXCEPTION WHEN serialization_failure THEN
          PERFORM repeated_event(new_environment, new_tenant, emit.idempotency_key, emit.type, emit.payload);
          IF NOT FOUND THEN
            RAISE;
          END IF;
        END;
      END IF;

      SELECT id, first.same INTO new_id, same
      FROM repeated_event(new_environment, new_tenant, emit.idempotency_key, emit.type, emit.payload) first;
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
END;
