SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA postern;

CREATE TYPE postern.stage AS ENUM (
    'ready',
    'leased',
    'waiting',
    'blocked'
);

CREATE FUNCTION postern.accept_nonce(scope text, nonce text, environment text DEFAULT NULL::text) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'postern', 'pg_temp'
    AS $_$
BEGIN
  INSERT INTO nonces (tenant_key, scope, nonce) VALUES (nonce_owner($1, $2, $3), $1, $2)
  ON CONFLICT DO NOTHING;
  RETURN FOUND;
END $_$;

CREATE FUNCTION postern.emit(type text, payload text, tenant text DEFAULT NULL::text, idempotency_key text DEFAULT NULL::text, ordering_key text DEFAULT NULL::text, deliver_at timestamp with time zone DEFAULT NULL::timestamp with time zone, expires_at timestamp with time zone DEFAULT NULL::timestamp with time zone, redact text[] DEFAULT NULL::text[], traceparent text DEFAULT NULL::text, environment text DEFAULT NULL::text) RETURNS text
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'postern', 'pg_temp'
    AS $$
#variable_conflict use_column
DECLARE
  new_id uuid := new_event_id();
  new_environment text COLLATE "C" := coalesce(emit.environment, 'default');
  new_tenant text COLLATE "C" := coalesce(emit.tenant, '');
  new_type text COLLATE "C" := emit.type;
  new_redact text[] COLLATE "C" := emit.redact;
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
                        traceparent, redact, payload)
    VALUES (new_id, emit.deliver_at, emit.expires_at, new_environment, new_tenant, emit.type,
            nullif(emit.ordering_key, ''), nullif(emit.traceparent, ''), nullif(new_redact, '{}'),
            emit.payload);
  ELSE
    LOOP
      INSERT INTO events (id, deliver_at, expires_at, environment, tenant, type, idempotency_key,
                          ordering_key, traceparent, redact, payload)
      VALUES (new_id, emit.deliver_at, emit.expires_at, new_environment, new_tenant, emit.type,
              emit.idempotency_key, nullif(emit.ordering_key, ''), nullif(emit.traceparent, ''),
              nullif(new_redact, '{}'), emit.payload)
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

CREATE FUNCTION postern.emit(type text, payload json, tenant text DEFAULT NULL::text, idempotency_key text DEFAULT NULL::text, ordering_key text DEFAULT NULL::text, deliver_at timestamp with time zone DEFAULT NULL::timestamp with time zone, expires_at timestamp with time zone DEFAULT NULL::timestamp with time zone, redact text[] DEFAULT NULL::text[], traceparent text DEFAULT NULL::text, environment text DEFAULT NULL::text) RETURNS text
    LANGUAGE sql
    RETURN postern.emit(type, (payload)::text, tenant, idempotency_key, ordering_key, deliver_at, expires_at, redact, traceparent, environment);

CREATE FUNCTION postern.emit(type text, payload jsonb, tenant text DEFAULT NULL::text, idempotency_key text DEFAULT NULL::text, ordering_key text DEFAULT NULL::text, deliver_at timestamp with time zone DEFAULT NULL::timestamp with time zone, expires_at timestamp with time zone DEFAULT NULL::timestamp with time zone, redact text[] DEFAULT NULL::text[], traceparent text DEFAULT NULL::text, environment text DEFAULT NULL::text) RETURNS text
    LANGUAGE sql
    RETURN postern.emit(type, (payload)::text, tenant, idempotency_key, ordering_key, deliver_at, expires_at, redact, traceparent, environment);

CREATE FUNCTION postern.json_deeper_than(document text, levels integer) RETURNS boolean
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
  brackets text COLLATE "C" := replace(replace(document, E'\\\\', ''), E'\\"', '');
BEGIN
  brackets := translate(regexp_replace(brackets, '"[^"]*"|[^][{}"]+', '', 'g'), '{}', '[]');
  -- Each round strips the innermost level.
  FOR level IN 1..levels LOOP
    EXIT WHEN brackets = '';
    brackets := replace(brackets, '[]', '');
  END LOOP;
  RETURN brackets <> '';
END $$;

CREATE FUNCTION postern.new_event_id() RETURNS uuid
    LANGUAGE sql
    RETURN (encode(OVERLAY(uuid_send(gen_random_uuid()) PLACING substr(int8send(((date_part('epoch'::text, clock_timestamp()) * ('1000000'::numeric)::double precision))::bigint), 2) FROM 1), 'hex'::text))::uuid;

CREATE FUNCTION postern.nonce_owner(scope text, nonce text, environment text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
  fault text := CASE
    WHEN coalesce(octet_length(scope), 0) NOT BETWEEN 1 AND 255 THEN 'scope: must be 1 to 255 bytes'
    WHEN coalesce(octet_length(nonce), 0) NOT BETWEEN 1 AND 255 THEN 'nonce: must be 1 to 255 bytes'
    WHEN octet_length(environment) NOT BETWEEN 1 AND 63 OR environment COLLATE "C" ~ '[^A-Za-z0-9_.-]'
      THEN 'environment: must be 1 to 63 of A-Za-z0-9_.-'
  END;
BEGIN
  IF fault IS NOT NULL THEN
    RAISE invalid_parameter_value USING MESSAGE = fault;
  END IF;
  RETURN coalesce(environment, 'default') || '/';
END $$;

CREATE FUNCTION postern.nonce_seen(scope text, nonce text, environment text DEFAULT NULL::text) RETURNS boolean
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'postern', 'pg_temp'
    SET enable_seqscan TO 'off'
    AS $_$
DECLARE
  owner text COLLATE "C" := nonce_owner($1, $2, $3);
BEGIN
  RETURN EXISTS (SELECT FROM nonces n
                 WHERE n.tenant_key = owner AND n.scope = $1 COLLATE "C" AND n.nonce = $2 COLLATE "C");
END $_$;

CREATE FUNCTION postern.redact_fault(pointers text[]) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN (cardinality(pointers) > 32) THEN 'redact: has more than 32 pointers'::text WHEN (EXISTS (SELECT FROM unnest(redact_fault.pointers) p(p) WHERE (octet_length(p.p) > 255))) THEN 'redact: a pointer is longer than 255 bytes'::text WHEN (EXISTS (SELECT FROM unnest(redact_fault.pointers) p(p) WHERE ((p.p IS NULL) OR (p.p ~ '^[^/]|~([^01]|$)'::text)))) THEN 'redact: each must be a JSON Pointer, such as /card/number'::text ELSE NULL::text END;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE postern.events (
    id uuid NOT NULL,
    deliver_at timestamp with time zone,
    expires_at timestamp with time zone,
    discarded_at timestamp with time zone,
    blanked boolean DEFAULT false NOT NULL,
    environment text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL,
    idempotency_key text COLLATE pg_catalog."C",
    ordering_key text,
    traceparent text,
    redact text[],
    payload text NOT NULL
);

CREATE FUNCTION postern.repeated_event(environment text, tenant text, idempotency_key text, type text, payload text) RETURNS TABLE(id uuid, same boolean)
    LANGUAGE sql STABLE
    SET enable_seqscan TO 'off'
    BEGIN ATOMIC
 SELECT e.id,
     ((e.type = repeated_event.type) AND (e.blanked OR (e.payload = repeated_event.payload)))
    FROM postern.events e
   WHERE ((e.environment = repeated_event.environment) AND (e.tenant = repeated_event.tenant) AND (e.idempotency_key = repeated_event.idempotency_key));
END;

CREATE TABLE postern.api_keys (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp with time zone,
    expires_at timestamp with time zone,
    portal boolean DEFAULT false NOT NULL,
    hash bytea NOT NULL,
    name text NOT NULL,
    environment text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL,
    permissions text[] NOT NULL
);

CREATE TABLE postern.attempts (
    endpoint_id bigint NOT NULL,
    sequence bigint NOT NULL,
    number integer NOT NULL,
    duration_ms integer NOT NULL,
    started_at timestamp with time zone NOT NULL,
    status_code smallint NOT NULL,
    refused boolean DEFAULT false NOT NULL,
    error text NOT NULL,
    response bytea NOT NULL
);

CREATE TABLE postern.audit_chains (
    environment text NOT NULL COLLATE pg_catalog."C",
    scope text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL,
    hash bytea NOT NULL
)
WITH (fillfactor='50', vacuum_truncate=off);

CREATE TABLE postern.audit_checkpoints (
    environment text NOT NULL COLLATE pg_catalog."C",
    scope text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL,
    signed_at timestamp with time zone NOT NULL,
    version smallint NOT NULL,
    hash bytea NOT NULL,
    key_id text NOT NULL,
    signature bytea NOT NULL
);

CREATE TABLE postern.audit_cursors (
    endpoint_id bigint NOT NULL,
    scope text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL
)
WITH (fillfactor='50', vacuum_truncate=off);

CREATE TABLE postern.audit_faults (
    environment text NOT NULL COLLATE pg_catalog."C",
    scope text NOT NULL COLLATE pg_catalog."C",
    fault bytea NOT NULL
);

CREATE TABLE postern.audit_logs (
    sequence bigint NOT NULL,
    recorded_at timestamp with time zone NOT NULL,
    occurred_at timestamp with time zone NOT NULL,
    actor_key bigint NOT NULL,
    target_key bigint NOT NULL,
    version smallint NOT NULL,
    environment text NOT NULL COLLATE pg_catalog."C",
    scope text NOT NULL COLLATE pg_catalog."C",
    recorded_by text NOT NULL,
    idempotency_key text NOT NULL COLLATE pg_catalog."C",
    actor text NOT NULL COLLATE pg_catalog."C",
    action text NOT NULL COLLATE pg_catalog."C",
    target text NOT NULL COLLATE pg_catalog."C",
    actor_label bytea NOT NULL,
    target_label bytea NOT NULL,
    ip bytea NOT NULL,
    context bytea NOT NULL,
    previous_hash bytea NOT NULL,
    hash bytea NOT NULL
);

CREATE TABLE postern.audit_subjects (
    id bigint NOT NULL,
    environment text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    secrets bytea NOT NULL
);

CREATE TABLE postern.catalogs (
    environment text NOT NULL COLLATE pg_catalog."C",
    refuse_unknown_types boolean DEFAULT false NOT NULL
);

CREATE TABLE postern.chores (
    name text NOT NULL,
    succeeded_at timestamp with time zone,
    bookmark text DEFAULT ''::text NOT NULL
)
WITH (vacuum_truncate=off);

CREATE TABLE postern.dead_letters (
    environment text NOT NULL COLLATE pg_catalog."C",
    event_id uuid NOT NULL,
    dead_at timestamp with time zone DEFAULT now() NOT NULL,
    attempts integer NOT NULL,
    last_error text NOT NULL
);

CREATE TABLE postern.deliveries (
    endpoint_id bigint NOT NULL,
    sequence bigint NOT NULL,
    event_id uuid NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    settled_at timestamp with time zone,
    started_at timestamp with time zone,
    duration_ms integer,
    status_code smallint,
    response bytea,
    attempts integer,
    exhausted_reason smallint,
    bare_payload boolean NOT NULL,
    event_id_as_id boolean NOT NULL
)
WITH (fillfactor='44');

CREATE TABLE postern.endpoints (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    deleted_at timestamp with time zone,
    ordered boolean NOT NULL,
    internal boolean NOT NULL,
    customer_types_only boolean DEFAULT false NOT NULL,
    kind smallint DEFAULT 1 NOT NULL,
    audit_format smallint DEFAULT 0 NOT NULL,
    environment text NOT NULL COLLATE pg_catalog."C",
    tenant_key text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL,
    types text[] NOT NULL,
    url text NOT NULL,
    description text NOT NULL,
    external_id text COLLATE pg_catalog."C",
    labels text[] DEFAULT '{}'::text[] NOT NULL,
    filters bytea DEFAULT '\x'::bytea NOT NULL,
    wire_profile bytea NOT NULL,
    secrets bytea NOT NULL,
    CONSTRAINT endpoints_status_is_known CHECK ((status = ANY (ARRAY['ACTIVE'::text, 'PAUSED'::text, 'DISABLED'::text])))
);

CREATE TABLE postern.event_types (
    environment text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    customer_visible boolean NOT NULL,
    description text NOT NULL,
    example text NOT NULL,
    no_consumer_reason text NOT NULL,
    redact text[] NOT NULL
);

CREATE TABLE postern.holds (
    scope text NOT NULL COLLATE pg_catalog."C",
    held_at timestamp with time zone DEFAULT now() NOT NULL,
    reason text DEFAULT ''::text NOT NULL
);

CREATE TABLE postern.lanes (
    endpoint_id bigint NOT NULL,
    owed bigint DEFAULT 0 NOT NULL,
    ready bigint DEFAULT 0 NOT NULL,
    head bigint DEFAULT 0 NOT NULL,
    in_flight integer DEFAULT 0 NOT NULL,
    bytes_in_flight integer DEFAULT 0 NOT NULL,
    allowance integer NOT NULL,
    run_at timestamp with time zone DEFAULT 'infinity'::timestamp with time zone NOT NULL,
    rate_clock timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    held_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    failing_since timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    circuit_opened_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    circuit_closes_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    last_success_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    consecutive_failures integer DEFAULT 0 NOT NULL,
    kind smallint DEFAULT 1 NOT NULL,
    gone boolean DEFAULT false NOT NULL,
    paused boolean DEFAULT false NOT NULL,
    deleted boolean DEFAULT false NOT NULL,
    troubled boolean GENERATED ALWAYS AS (((owed > 0) AND (deleted OR ((failing_since > '-infinity'::timestamp with time zone) AND (NOT paused))))) STORED,
    tenant_key text NOT NULL COLLATE pg_catalog."C",
    last_error text DEFAULT ''::text NOT NULL,
    policy bytea DEFAULT '\x'::bytea NOT NULL,
    give_up_after interval,
    CONSTRAINT lanes_counts_add_up CHECK (((ready >= 0) AND (in_flight >= 0) AND (owed >= (ready + in_flight))))
)
WITH (fillfactor='50', vacuum_truncate=off, autovacuum_vacuum_cost_delay='0');

CREATE TABLE postern.master_keys (
    id bytea NOT NULL,
    chosen_at timestamp with time zone NOT NULL,
    forgotten boolean NOT NULL
);

CREATE TABLE postern.migrations (
    name text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE postern.nonces (
    number bigint NOT NULL,
    accepted_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    tenant_key text NOT NULL COLLATE pg_catalog."C",
    scope text NOT NULL COLLATE pg_catalog."C",
    nonce text NOT NULL COLLATE pg_catalog."C"
)
WITH (vacuum_truncate=off);

ALTER TABLE postern.nonces ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME postern.nonces_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE postern.outbox (
    event_id uuid NOT NULL,
    "position" bigint NOT NULL,
    since timestamp with time zone NOT NULL,
    due_at timestamp with time zone,
    claimed_at timestamp with time zone,
    claim_token bigint,
    attempts integer DEFAULT 0 NOT NULL,
    parked boolean DEFAULT false NOT NULL,
    tenant_key text NOT NULL COLLATE pg_catalog."C",
    ordering_key text COLLATE pg_catalog."C",
    last_error text
)
WITH (fillfactor='45', vacuum_truncate=off, autovacuum_vacuum_scale_factor='0.05', autovacuum_vacuum_cost_delay='0');

ALTER TABLE postern.outbox ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME postern.outbox_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE postern.queue (
    endpoint_id bigint NOT NULL,
    sequence bigint NOT NULL,
    event_id uuid NOT NULL,
    token bigint NOT NULL,
    queued_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone,
    leased_at timestamp with time zone,
    lease_ends_at timestamp with time zone,
    expires_at timestamp with time zone,
    place bigint,
    stage postern.stage NOT NULL,
    attempts integer NOT NULL,
    earlier_attempts integer DEFAULT 0 NOT NULL,
    payload_bytes integer NOT NULL,
    bare_payload boolean NOT NULL,
    event_id_as_id boolean NOT NULL,
    redacted boolean NOT NULL,
    own boolean NOT NULL,
    line text COLLATE pg_catalog."C",
    CONSTRAINT queue_waiting_is_due CHECK (((stage = 'waiting'::postern.stage) = (due_at IS NOT NULL)))
)
WITH (vacuum_truncate=off, autovacuum_vacuum_scale_factor='0.05', autovacuum_vacuum_cost_delay='0');

CREATE SEQUENCE postern.queue_places
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE postern.sequences (
    endpoint_id bigint NOT NULL,
    last bigint NOT NULL
)
WITH (fillfactor='50', vacuum_truncate=off);

CREATE TABLE postern.sightings (
    service text NOT NULL,
    seen_at timestamp with time zone NOT NULL
)
WITH (vacuum_truncate=off);

CREATE TABLE postern.traffic (
    minute timestamp with time zone NOT NULL,
    environment text NOT NULL COLLATE pg_catalog."C",
    band smallint NOT NULL,
    attempts bigint NOT NULL
)
WITH (fillfactor='80', vacuum_truncate=off);

CREATE TABLE postern.usage (
    day date NOT NULL,
    tenant_key text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    events bigint NOT NULL,
    deliveries bigint NOT NULL
)
WITH (fillfactor='50', vacuum_truncate=off);

INSERT INTO postern.api_keys VALUES (8712849309591509488, '2026-12-29 10:32:15.693274+00', NULL, NULL, false, '\xb7d577ed5f9f1b1c70ce2f8a30a78e36ef34181e9b27916ca1e34f8ef84fbdf2', 'bootstrap', 'default', '', '{APPEND_AUDIT,CONSUME,EMIT,MANAGE_ENDPOINTS,MANAGE_KEYS,OPERATE,OPERATE_INSTALLATION,READ,READ_AUDIT}');
INSERT INTO postern.api_keys VALUES (7280326924505577490, '2026-12-29 10:32:16.292675+00', NULL, NULL, false, '\xb21c8eb3f22ab999b9efb1aa744d807156a4a3ae5fea69acc8c10380732db6c2', 'a', 'default', 'plain', '{EMIT,READ}');
INSERT INTO postern.api_keys VALUES (952533011650712562, '2026-12-29 10:32:16.306732+00', '2026-12-29 10:32:16.313136+00', NULL, false, '\x5f96d66361b29260ad904dfca1054b9c05a1c82b0a52e464a2faa589ea55631c', 'b', 'default', '', '{EMIT,READ}');
INSERT INTO postern.api_keys VALUES (4669295238892806202, '2026-12-29 10:32:16.320028+00', NULL, '2026-12-29 10:32:17.320028+00', true, '\x713e20f92fc25b8383974079a6b3bf0cdaae85e6e8963ece9157bd6dc08a86d8', 'portal', 'default', 'plain', '{MANAGE_ENDPOINTS,READ}');
INSERT INTO postern.api_keys VALUES (2748702226345497116, '2026-12-29 10:32:16.383258+00', NULL, NULL, false, '\xe76d0ebccb041cfb94867802f493bb89125bae87e19c3732d1f748304d115274', 'bootstrap', 'staging', '', '{APPEND_AUDIT,CONSUME,EMIT,MANAGE_ENDPOINTS,MANAGE_KEYS,OPERATE,OPERATE_INSTALLATION,READ,READ_AUDIT}');

INSERT INTO postern.attempts VALUES (2690977616114324155, 1, 1, 1, '2026-12-29 10:32:16.655043+00', 500, false, 'HTTP 500', '\x62726f6b656e');
INSERT INTO postern.attempts VALUES (6356568627971510259, 1, 1, 0, '2026-12-29 10:32:16.955186+00', 503, false, 'HTTP 503', '\x');
INSERT INTO postern.attempts VALUES (4829523176410700573, 1, 1, 3, '2026-12-29 10:32:17.031105+00', 500, false, 'HTTP 500', '\x');
INSERT INTO postern.attempts VALUES (705466932582153829, 1, 1, 3, '2026-12-29 10:32:17.08257+00', 410, false, 'HTTP 410', '\x');
INSERT INTO postern.attempts VALUES (2097275443307508631, 1, 1, 1, '2026-12-29 10:32:17.343845+00', 500, false, 'HTTP 500', '\x');

INSERT INTO postern.audit_chains VALUES ('default', 'tenant:held', 2, '\x70038a33c2705f63d5f704cccef6eb0a3c00547f0878ce7f25e263e84191d886');
INSERT INTO postern.audit_chains VALUES ('default', 'tenant:old-master-key', 1, '\x64bdc6aefbef0fa1d16a0bbd77142f22c9ef9a5c5826b64ffeb86ee329c4ce28');
INSERT INTO postern.audit_chains VALUES ('default', 'tenant:ordered', 1, '\x80a3a178b581142ac909d2ef25dd4c3a0c43433e52846722f59a00dfa351d8bf');
INSERT INTO postern.audit_chains VALUES ('default', 'tenant:breaker', 1, '\x3d314ce4a226a104e8cc0cb6022a5184a61c1283b559915703dd0da8c332cf01');
INSERT INTO postern.audit_chains VALUES ('default', 'tenant:gone', 1, '\xa16194ccd8d7501e873906ce9eddb3c695ccec6388f3ddbd37881cfce4ddcb2f');
INSERT INTO postern.audit_chains VALUES ('staging', 'environment', 1, '\x329a600accef809d985fbedb66da0af8ce7f3a00ab0870d5b6afea2a1fff04c4');
INSERT INTO postern.audit_chains VALUES ('default', 'tenant:pull', 1, '\xdd2a79e70fc5555a696d7141dc0bd73b0425e58225a029ac4fa2dbb0d3c1f030');
INSERT INTO postern.audit_chains VALUES ('default', 'tenant:dead-letter', 1, '\xdb63174c495f33a31830fc1dc3b8a9033d8dd9ed4cfa8064a6748219b6d49dd6');
INSERT INTO postern.audit_chains VALUES ('default', 'tenant:plain', 4, '\x8c48ece2fe03039e12ef50e98a882218514a08d8d192fedcc1e86cf76d777d38');
INSERT INTO postern.audit_chains VALUES ('default', 'environment', 7, '\xcd40b7c4356a69778cec7e7fbf0cb507681fec8c297feef5b0faeab18355d071');
INSERT INTO postern.audit_chains VALUES ('default', 'tenant:exhausted', 2, '\x1d7d41308f6f820439ecaa91e0a631f7df33af3a610c6e8046bc65c0398158b2');
INSERT INTO postern.audit_chains VALUES ('default', 'tenant:tampered', 1, '\x3fd3cd6f3d94dcfe7dbdb501d7b79aedf5577f6f51c825873b2ea6745406872e');
INSERT INTO postern.audit_chains VALUES ('default', 'tenant:stream', 3, '\xa2e647d37d7ed7ca27e9f858339a51dffbacead9c98d00edb8265f3d2b7d1afb');
INSERT INTO postern.audit_chains VALUES ('default', 'tenant:deleted', 3, '\x50012226f1a2ee87bf3f9847729836b269bef485723f75ed0ef0d9dc430d2040');
INSERT INTO postern.audit_chains VALUES ('default', 'tenant:leased', 1, '\x5056b8fc0025b4a2b8b0d67e2cf0ee326a1ac6394c1f74eacb64f40ef9a933c0');
INSERT INTO postern.audit_chains VALUES ('default', 'tenant:paused', 2, '\x32fbb253d6456e0c27438a0e48b467812e8914e0ffe6f8a22575c1ea81cd5376');
INSERT INTO postern.audit_chains VALUES ('default', 'tenant:claimed', 1, '\x6c491b6d591685994304b897efe7c3a7b94cf8edf7f794a5984fe9376f121025');
INSERT INTO postern.audit_chains VALUES ('default', 'tenant:unsigned', 1, '\x8631d2d69943c9317aac4aa3bc15f6219fb36eb0bd890939f1e1425e374903cf');

INSERT INTO postern.audit_checkpoints VALUES ('default', 'environment', 7, '2026-12-29 10:32:17.421761+00', 1, '\xcd40b7c4356a69778cec7e7fbf0cb507681fec8c297feef5b0faeab18355d071', '36fedaffa5c13546', '\xd5617a453632b27bc1c40700de2e0263365d1060160c9191df55a41b21a89e80f0aa742407d9f6c815ce48834102ace42dd0c9758d145acca2d744912909cd0b');
INSERT INTO postern.audit_checkpoints VALUES ('default', 'tenant:breaker', 1, '2026-12-29 10:32:17.421761+00', 1, '\x3d314ce4a226a104e8cc0cb6022a5184a61c1283b559915703dd0da8c332cf01', '36fedaffa5c13546', '\x71c17d4303a8821ee8fe6b4cc81a9b85589bd726c3a9c905ccb39a99c186159b43fe4521905ab18ac39ac749ef64832737a9bc7d93d1cf163b529cba9a41e405');
INSERT INTO postern.audit_checkpoints VALUES ('default', 'tenant:claimed', 1, '2026-12-29 10:32:17.421761+00', 1, '\x6c491b6d591685994304b897efe7c3a7b94cf8edf7f794a5984fe9376f121025', '36fedaffa5c13546', '\x4254411ce2c462eef94790bd4973f60ecbc3d8f74c3914006a1552fd5d09f93eb14a6795e96d4b903540e377a06c8a09cce130bf9f74728caf099466b233c206');
INSERT INTO postern.audit_checkpoints VALUES ('default', 'tenant:dead-letter', 1, '2026-12-29 10:32:17.421761+00', 1, '\xdb63174c495f33a31830fc1dc3b8a9033d8dd9ed4cfa8064a6748219b6d49dd6', '36fedaffa5c13546', '\x342ad0a626d94a90f6d1b39390be735e38e30a16fb8f4bebb525473241d2dce93588a19f607fd6a0bcc27da8fb386f83988440e851dc05ccb23167e52a56350e');
INSERT INTO postern.audit_checkpoints VALUES ('default', 'tenant:deleted', 3, '2026-12-29 10:32:17.421761+00', 1, '\x50012226f1a2ee87bf3f9847729836b269bef485723f75ed0ef0d9dc430d2040', '36fedaffa5c13546', '\xde3f0c906e7ecbd91b067a98abdaf911b9e0a176f2cf835b70b05289371c865fa61fe4e25418e342dbf73d4a2469adef59cc738e3006846000003798212f9702');
INSERT INTO postern.audit_checkpoints VALUES ('default', 'tenant:exhausted', 2, '2026-12-29 10:32:17.421761+00', 1, '\x1d7d41308f6f820439ecaa91e0a631f7df33af3a610c6e8046bc65c0398158b2', '36fedaffa5c13546', '\x1434a0dea7f2315e1ffba0e9695b0b4d3e076bcee90b0cc4b71e06d168c898243cfb9b5b6c5ff8def9cc7cf667b2d1a23af1ede896d7d5c8e76ab47573529308');
INSERT INTO postern.audit_checkpoints VALUES ('default', 'tenant:gone', 1, '2026-12-29 10:32:17.421761+00', 1, '\xa16194ccd8d7501e873906ce9eddb3c695ccec6388f3ddbd37881cfce4ddcb2f', '36fedaffa5c13546', '\xad93bf28b19952618143817e45ed9e2094087453514dcccdaf65d75466dafb602995e5925200a456160be898dc5a3c619667b8a6f31885f41eea74772358c204');
INSERT INTO postern.audit_checkpoints VALUES ('default', 'tenant:held', 2, '2026-12-29 10:32:17.421761+00', 1, '\x70038a33c2705f63d5f704cccef6eb0a3c00547f0878ce7f25e263e84191d886', '36fedaffa5c13546', '\x147ee96bd80a0ba03b507051e847df83bf7c7db921564fe291bf41643cec69d7f33c12eb8c4b9a1130c14373a3e1a454068e9e70f8c5bfe5f9680970b8549a05');
INSERT INTO postern.audit_checkpoints VALUES ('default', 'tenant:leased', 1, '2026-12-29 10:32:17.421761+00', 1, '\x5056b8fc0025b4a2b8b0d67e2cf0ee326a1ac6394c1f74eacb64f40ef9a933c0', '36fedaffa5c13546', '\xc5e65def05b7dcbd56f96925e86ac028cd586ad84239a4bb05d20d854c83d6e77d03d5d758d4e98588cf69b941258fe9c3a0966cdd4ebbed99b722de3069830a');
INSERT INTO postern.audit_checkpoints VALUES ('default', 'tenant:old-master-key', 1, '2026-12-29 10:32:17.421761+00', 1, '\x64bdc6aefbef0fa1d16a0bbd77142f22c9ef9a5c5826b64ffeb86ee329c4ce28', '36fedaffa5c13546', '\xf4bddcb7e53823e05d38e6e5a97b1bd626350ee62cdcd6da5de113a20fc16d903ba9259ce1cc4b880896c311a786e5535dc99668da50bd7fdb01d2c814737a0b');
INSERT INTO postern.audit_checkpoints VALUES ('default', 'tenant:ordered', 1, '2026-12-29 10:32:17.421761+00', 1, '\x80a3a178b581142ac909d2ef25dd4c3a0c43433e52846722f59a00dfa351d8bf', '36fedaffa5c13546', '\xa18d54a52dc6bd2fdb0212e7e9f0370ac88d71ebea5f5a28b28523dd0cb9f3775a069c5250992a5e6a68313ca01b9c2646b6b6d2132af54c4f10e44090d6f609');
INSERT INTO postern.audit_checkpoints VALUES ('default', 'tenant:paused', 2, '2026-12-29 10:32:17.421761+00', 1, '\x32fbb253d6456e0c27438a0e48b467812e8914e0ffe6f8a22575c1ea81cd5376', '36fedaffa5c13546', '\xc047c907729417d69164a7bb9789ed82f981dc1ec9674dbfbb314d65019af587b0e5e04bd7c402c67490ccbf37a15ff32f6f17b3d2131c2e925de406cd89cf0c');
INSERT INTO postern.audit_checkpoints VALUES ('default', 'tenant:plain', 4, '2026-12-29 10:32:17.421761+00', 1, '\x8c48ece2fe03039e12ef50e98a882218514a08d8d192fedcc1e86cf76d777d38', '36fedaffa5c13546', '\xc84d39d336d06cb2bc99c6e1bacdb85453e9791de3d512eee8b20ec78baa094ecf3d63cd02708c8fde743474183a68461269fbe81d4eb04289ff32ea848c3602');
INSERT INTO postern.audit_checkpoints VALUES ('default', 'tenant:pull', 1, '2026-12-29 10:32:17.421761+00', 1, '\xdd2a79e70fc5555a696d7141dc0bd73b0425e58225a029ac4fa2dbb0d3c1f030', '36fedaffa5c13546', '\x6634043335867a2e04b03227278c243e10e24a0121dae8ccf87ce5f9fd3c264aa61678c399d40bb22c8a63a27941b4b1474b0bebe3cc8a6ef68abab27b90570a');
INSERT INTO postern.audit_checkpoints VALUES ('default', 'tenant:stream', 3, '2026-12-29 10:32:17.421761+00', 1, '\xa2e647d37d7ed7ca27e9f858339a51dffbacead9c98d00edb8265f3d2b7d1afb', '36fedaffa5c13546', '\x662fe10a26a22e28afe429478be7fe2528d460f327181bbfbd11a46803e28aaf42e86a51c3ec717dae2e473eba4982be178f37d7e7b8a51c88860489fca38d08');
INSERT INTO postern.audit_checkpoints VALUES ('staging', 'environment', 1, '2026-12-29 10:32:17.421761+00', 1, '\x329a600accef809d985fbedb66da0af8ce7f3a00ab0870d5b6afea2a1fff04c4', '36fedaffa5c13546', '\x4cb2580bc840fee8a278d1c0ef506262f622b89f813a947bd165511b2cf967a55e3aa554d56622b1ca5f532ec026d849462d4af87b7284a44902a2975fddfc07');

INSERT INTO postern.audit_cursors VALUES (2097275443307508631, 'tenant:stream', 3);

INSERT INTO postern.audit_faults VALUES ('default', 'tenant:tampered', '\x080110031a1f697473206669656c647320646f206e6f74206d616b65206974732068617368');

INSERT INTO postern.audit_logs VALUES (1, '2026-12-29 10:32:15.69996+00', '2026-12-29 10:32:15.69996+00', 0, 0, 1, 'default', 'environment', '', '', 'database', 'postern.key.create', 'key_78ea4248cfb599f0', '\x', '\x', '\x', '\x', '\x0000000000000000000000000000000000000000000000000000000000000000', '\x2f1cd235fa04886aad1bdd67934c66de163f2cd8fc33718f340d443e4da6aac5');
INSERT INTO postern.audit_logs VALUES (1, '2026-12-29 10:32:15.800882+00', '2026-12-29 10:32:15.800882+00', 4244715968025096295, 8777381871846840905, 1, 'default', 'tenant:old-master-key', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.endpoint.create', 'ep_243fac0f7b182faf', '\x012a9eda71d30426de9360ab790d9606a75f4fdeebf86415b9427cd3da73f1f6df36552841ab6d3d04ae', '\x', '\x012a9eda713d7e98f351e7b723f12e8e76cbc09d5c89fe6b9fcf87d8a2cf65ddfda83e7e2431a1080d0d', '\x015f49b87a890ac658c627791d64674aff47b584c1805da5db1d5d61aa8258c6c0cc987bbd55a97fae7a56a5043a30b8388d6a8bfb4d72713a047f5dcdfcbf4f5ec3a9e4e61194512473fc95f48a1207f2c4abf8fa9c1c9d6a553cd5a9e98d52be305b44e4a900d7bb16', '\x0000000000000000000000000000000000000000000000000000000000000000', '\x64bdc6aefbef0fa1d16a0bbd77142f22c9ef9a5c5826b64ffeb86ee329c4ce28');
INSERT INTO postern.audit_logs VALUES (1, '2026-12-29 10:32:16.298167+00', '2026-12-29 10:32:16.298167+00', 4244715968025096295, 4835329083506238582, 1, 'default', 'tenant:plain', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.key.create', 'key_6508eac3d7ddf812', '\x012a9eda7104771efc7596a02b806c675f03831cb58877dc3257bc613ee59654e61dd56df12f95c8283a', '\x', '\x012a9eda710e349c062bb8b8a7b031cea87c9f8bcc9a9dfb37ed3e5461cb1278eb6c2dbfe3dfd5aba181', '\x01c3e8dcab8134567b7bf7b2a84ae2eaeb1c7151e7d030ba3c773f75b773ace46c7f6d4d90a1baff3850ee4ae15267c838e4a02c011e38607a89ac65c89d93d3', '\x0000000000000000000000000000000000000000000000000000000000000000', '\xb8be69e6becc5a6462c8c9cbeefa88d6d79c9e4957feb74b5577b50a692e21db');
INSERT INTO postern.audit_logs VALUES (2, '2026-12-29 10:32:16.307859+00', '2026-12-29 10:32:16.307859+00', 4244715968025096295, 1331930183818097558, 1, 'default', 'environment', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.key.create', 'key_0d3813ba344613f2', '\x012a9eda714a8bd956483f663d42df88e3125fbd3c3d32373ffcf839638eccf7cc73510a8fabe88fce43', '\x', '\x012a9eda7116ddd4495088b6bebfedcab542986542ed21a6ee701781ab6c922ae2176387d7fed069ba16', '\x015ceb930b2fdf0c997cc3b0b6151424097353bd06ba9cbaf7044d3e82d10b54c8ea02cae068f8b92e2fafa6e85771036eaa9fd1388d5ce792da2aa8665bf495', '\x2f1cd235fa04886aad1bdd67934c66de163f2cd8fc33718f340d443e4da6aac5', '\x5eea5a4778d35a62204b72c42d7e425fc7c2253ff28cab9ea0a749c1ae4264a5');
INSERT INTO postern.audit_logs VALUES (3, '2026-12-29 10:32:16.314528+00', '2026-12-29 10:32:16.314528+00', 4244715968025096295, 1331930183818097558, 1, 'default', 'environment', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.key.revoke', 'key_0d3813ba344613f2', '\x012a9eda712e189675a28016420abb3cc5b72dc27918400b0de66ef7d342d5af8315e036d41984d503f3', '\x', '\x012a9eda714558fba1f63156212609319de89faafa84c3bb22414603f9cd42fcc5db8ec0c7a6803b0a80', '\x015ceb930bd9ded4907749eefe8fbc98664ee992c70ba615225a7aef31998d73127ff27548a8837aaf28895ebd195cabf1f3c1364ea21b64f5c086146300bc2e', '\x5eea5a4778d35a62204b72c42d7e425fc7c2253ff28cab9ea0a749c1ae4264a5', '\x55273c007e87577109b53f350f97e7caacad1702c05d5f1f3b82720252ea89cf');
INSERT INTO postern.audit_logs VALUES (2, '2026-12-29 10:32:16.320894+00', '2026-12-29 10:32:16.320894+00', 4244715968025096295, 4633799502202751176, 1, 'default', 'tenant:plain', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.portal_link.create', 'key_40ccab47e1a0e03a', '\x012a9eda71cc3ab4e77a2f5e0d7cd4e674fa5a4e083005b7c34588fd486c601c17cb578fe9b503958b8f', '\x', '\x012a9eda7153fa3560431aa9d62041cbc6070a0d795f7f67617c328cec1212a68d2c9f97edeb1cf8952f', '\x0149bb150261a0d3fdc950c051b0a8a7ad677eac2673605ff88f0ef4a4135a4d0e1c3abe201b9be4be74abd7bd442d8c75ff8defa8b7a037b7ccf9e80eb5a2c7b69664212e2873c836c1631e17d89ca342552e586fb4ce2a93eebb2877676b031184a1439f7eb3f12fe01c2d58f0a676168fd72d3ac363', '\xb8be69e6becc5a6462c8c9cbeefa88d6d79c9e4957feb74b5577b50a692e21db', '\x259ae25a3c14eb58756d7580038766b6586faa0c37c45c27b71a39b37c79c879');
INSERT INTO postern.audit_logs VALUES (1, '2026-12-29 10:32:16.387944+00', '2026-12-29 10:32:16.387944+00', 0, 0, 1, 'staging', 'environment', '', '', 'database', 'postern.key.create', 'key_26255a1c92a6121c', '\x', '\x', '\x', '\x', '\x0000000000000000000000000000000000000000000000000000000000000000', '\x329a600accef809d985fbedb66da0af8ce7f3a00ab0870d5b6afea2a1fff04c4');
INSERT INTO postern.audit_logs VALUES (4, '2026-12-29 10:32:16.4093+00', '2026-12-29 10:32:16.4093+00', 4244715968025096295, 4728952121969560715, 1, 'default', 'environment', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.type.set', 'invoice.paid', '\x012a9eda713fcc1bf7ddf0a20d7faeacf816734320abf9a7d971cfe342ba732fd24dfca2f2085fdf5f5e', '\x', '\x012a9eda71e3649ebd7c633ab8e710dfda027a70ca5e7a6bb4bde7b514b369b19a5a617c89d682fd6cbc', '\x01efb8f02271dea74d70bdc1ffc19fd06f13a2abc61103a85b085d606442cdeb03b9b4b02a80396e55850e697bf9b83c57bdeb2db3e0970209af4dbbb2601b23a20f13b788ad1bb12f4ec898dd61f75dbd2a5aeabd23e9364badee9918c99306bdf6bedb', '\x55273c007e87577109b53f350f97e7caacad1702c05d5f1f3b82720252ea89cf', '\x4ca8f2d853c8a2d194c6e76b9a2ed01b8bca983d409a6043d43528c322006d09');
INSERT INTO postern.audit_logs VALUES (5, '2026-12-29 10:32:16.416975+00', '2026-12-29 10:32:16.416975+00', 4244715968025096295, 5283840374043425015, 1, 'default', 'environment', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.type.set', 'signin.code', '\x012a9eda7133abcf34672c76d0ec363f683f363e74606959d68679a7b25a62714f3e06c69d650f59c5da', '\x', '\x012a9eda7106608ba16672a8203322a044918e3f4f07de6037234fdefd69e390d8bda86136ac38316841', '\x016f84a2e67e8017d15c272bf623a337572628ff10140850010700a1a903bb8a17763ea89ef1b78e92b803760e43acdedc5a6361a65751261647647a78cc36cfebe5a83d2bb2d40e92a06468c1452abeb7fbd4cf3d17d31059b72d1b08cc3324239d8bfd', '\x4ca8f2d853c8a2d194c6e76b9a2ed01b8bca983d409a6043d43528c322006d09', '\xce3e2e64a4710cddb95efe27df1c9d4ec4fc11c02fa9919e7fc818e85d0e6e00');
INSERT INTO postern.audit_logs VALUES (3, '2026-12-29 10:32:16.445351+00', '2026-12-29 10:32:16.445351+00', 4244715968025096295, 9005705915991405416, 1, 'default', 'tenant:plain', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.endpoint.create', 'ep_68e4f8d63bfe2753', '\x012a9eda71c8f7b20c4431f32707e1741f56df62f4623073c7d2a49d595ca895d01ca7eed80a5949b5d6', '\x', '\x012a9eda710d5b01620c8c713fdb94ab6aedd8dda794d73925237dc12c5a36f86566289ce9074ae25561', '\x01dd440cc55c633c3435dda285dac52a61612e5ab9d0a73d0c6018e20497d31bf520f62d09e2937ba86a226aa8d1ba5ba9debaccd56a14dbd747c2bd0924928efa94bed2303f91351920cdb948c53740d87fdef302b2854bdc66b40a46f83aa19e27e4e5c313f553e7b3', '\x259ae25a3c14eb58756d7580038766b6586faa0c37c45c27b71a39b37c79c879', '\xce5dc02ba1fcef11e68b00d27fbf291213ef729545f8851d61345fa6483db876');
INSERT INTO postern.audit_logs VALUES (4, '2026-12-29 10:32:16.608639+00', '2026-12-29 10:32:16.608639+00', 4244715968025096295, 9005705915991405416, 1, 'default', 'tenant:plain', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.endpoint.rotate_secret', 'ep_68e4f8d63bfe2753', '\x012a9eda71c57a911e860b4e27487048f18ce9a4390eb49677f1193c9a6042e43942a74140f3381086f7', '\x', '\x012a9eda7167b482c2c9355adc8e076a0096aa509eac12781249ff8b0e7ebbdb278bbf8e26c0058eb4c2', '\x01dd440cc50a5039d03cfd5437f91890b17e20eb2039c95e45d699b4bfe97e0c8b0654f137a9afdc5a84fb971a76277cfcde0bf89ed1e5f1e6ff9aa8aba943a0261c54dd06639170dbd3945d3fb34268ce7ab0a63dfc50a580f30f64275461ccc5f3e78033808e2740cd', '\xce5dc02ba1fcef11e68b00d27fbf291213ef729545f8851d61345fa6483db876', '\x8c48ece2fe03039e12ef50e98a882218514a08d8d192fedcc1e86cf76d777d38');
INSERT INTO postern.audit_logs VALUES (1, '2026-12-29 10:32:16.620697+00', '2026-12-29 10:32:16.620697+00', 4244715968025096295, 2113664620905556306, 1, 'default', 'tenant:exhausted', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.endpoint.create', 'ep_255845e26b0592bb', '\x012a9eda71ed645f59024222dbb38e162708ee3ff70d299343ed2e37d5fc02867e20ce2e6eeee0509604', '\x', '\x012a9eda71b571e3ba39edcb4e11135773cb5261cc3678afe3efa0f331728d291f523a4b4fdae5776069', '\x01b485b06fb9314e7b0aa003569a9366f5ff317608dc2e6d2ccdc452c1fd874dca8aa64881d92005d1700c2f6028e55e34fa6c4352c5c5d52dc0ba40e30e6ef69ac2b58f76cbd8dc0597a516252b5cc292dd2d5b6335c5d29c7eda387355ecc89009440f80865e0a0e52', '\x0000000000000000000000000000000000000000000000000000000000000000', '\xc42409ae7b0bad055fd410683bddf666f9cb76e5e5af7c12e9a4104d589ad7c4');
INSERT INTO postern.audit_logs VALUES (2, '2026-12-29 10:32:16.697656+00', '2026-12-29 10:32:16.697656+00', 4244715968025096295, 2113664620905556306, 1, 'default', 'tenant:exhausted', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.endpoint.disable', 'ep_255845e26b0592bb', '\x012a9eda718b156985b89631c5308cd0fd551b27a121a12c267de7fc51d98cb592d1d726b88b0ba13adb', '\x', '\x012a9eda71ebb45eecd84a9386e0407e0f4af032306c09fe45109d763dc369119e722e60f2e6ba99b491', '\x01b485b06f43f97a5205f5a223e6e0dc131776ecc258762241cdb7a8cb83727efc79762aea74d9a3c6d043cd43f51f903724c52a64bd98e9a2e03356bde311afe14c6cde1a353f85fcd08c56d45bb004ffed81da08c62ebe9eaac34ca417ca83be8552697716f0225b92', '\xc42409ae7b0bad055fd410683bddf666f9cb76e5e5af7c12e9a4104d589ad7c4', '\x1d7d41308f6f820439ecaa91e0a631f7df33af3a610c6e8046bc65c0398158b2');
INSERT INTO postern.audit_logs VALUES (1, '2026-12-29 10:32:16.70815+00', '2026-12-29 10:32:16.70815+00', 4244715968025096295, 8318481771221386567, 1, 'default', 'tenant:deleted', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.endpoint.create', 'ep_3da56691bad9bd38', '\x012a9eda713d8c6ad6cb105d2e4eee4cf6f425b279d46fe3d8f722669b169e2bf1d208ca393c8c615913', '\x', '\x012a9eda71be00d6aee1d73fb80e1e903ba0cc9e5443fa54ebbac20c0b2ae5755eba7bf463bc906a5ab4', '\x01819b0f93f4eee8e35a38c61da0a2f7421032ef909e1fc95f7953e83681a3fa0551ac3a55dfd60871fb5e9d047fba2e2b5d1daa8394aff76a92eb97ca77950c55d7b21af5d9915e584de5bd4f9fda5637d21a8283213d8813f683caed0baefef60150b277e88cc684f5', '\x0000000000000000000000000000000000000000000000000000000000000000', '\x12a7f808afbac45a544a72c67abc56423076ef55aac23ef9d4f6a86e411ab619');
INSERT INTO postern.audit_logs VALUES (2, '2026-12-29 10:32:16.718837+00', '2026-12-29 10:32:16.718837+00', 4244715968025096295, 8318481771221386567, 1, 'default', 'tenant:deleted', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.endpoint.pause', 'ep_3da56691bad9bd38', '\x012a9eda71ccee0b823a32022cb6ad828cbb9243befa64c38ecd191f1509ca859b69cc1ae0b4c6fecf56', '\x', '\x012a9eda71a09435a88699dfe5b21864969747e94029750a51dea09aac5033b0db1ec49707ddbf933476', '\x01819b0f936ddd373b89e107e8c7bb95bd9a6661f631332a142bcb860cdbfebde830f500bc7aa6cb3a1322e849ee68f9256b5ca34a345beaa2eb6dbe7a5996aa0a34a61679c85ae1923a338f6c7e3e356c881f03f4b131ee03d339b19b3abf8bc786196684b8a4745336', '\x12a7f808afbac45a544a72c67abc56423076ef55aac23ef9d4f6a86e411ab619', '\x4fc00c4ea7c4e7e648d02ffb21b1cda6817ceb9a5fe2bb145682f57591347bf0');
INSERT INTO postern.audit_logs VALUES (3, '2026-12-29 10:32:16.742604+00', '2026-12-29 10:32:16.742604+00', 4244715968025096295, 8318481771221386567, 1, 'default', 'tenant:deleted', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.endpoint.delete', 'ep_3da56691bad9bd38', '\x012a9eda7181013e384cb88df63564810f739c1207395b2cf72b9400c4433d7209e987ba6d0ebf03ee6e', '\x', '\x012a9eda710950572aa5ade2fa6aa315001ce7b8a765b395ad9898792cece01667511e308eb0486e2c35', '\x01819b0f937ec2a3ef9d822b3e8a54dd6b73b1560ca6498eb72e2e3eef325604438e9aca7755901b64a649c8da87973b42d078f81f26bdfab5a8840de545f397193b0881238b849e17347e9d2a88d104b296435e20f8f727c0d1dbbd9cb28895451d61195b7c55cd82e8', '\x4fc00c4ea7c4e7e648d02ffb21b1cda6817ceb9a5fe2bb145682f57591347bf0', '\x50012226f1a2ee87bf3f9847729836b269bef485723f75ed0ef0d9dc430d2040');
INSERT INTO postern.audit_logs VALUES (6, '2026-12-29 10:32:16.805791+00', '2026-12-29 10:32:16.805791+00', 4244715968025096295, 0, 1, 'default', 'environment', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.delivery.discard', '', '\x012a9eda71ad27adab35ec4a29c4101b8c3b6a138882ffd7716eb1ae4cd3b4c1d49f7b3df27b8cdde1a4', '\x', '\x012a9eda7178405816fa9a4ecc965855710f68f2eab1b53cd9ec6164199e6e8364cd13146dd685dc9c20', '\x012a9eda71044aae20637e8a0a7d8adeddbb87292d6436fc259ca845f6beed7f8726c67037da6bbc13d918b76a4a5cd3f89020f40c23f252230614c347e88ea097f6efdb7bbf093c18e2c46188d5c219d90b74eb1ed1a97afecfdeab1caf5d6912606e4cdfbadd48d39750447f9d98f39e9ca9ac7851ccd59371428e1e2a34ca38296fbed3936847306382a207613d4d3b39766ebf75e4f52f3ff99fb5d1be47e72dc3ba467aa47261b602f4ff27ea7f420729a39cc4fdd438c579afb58b66913ddf46c9f9c0879e47856fc3340e7b00f59c', '\xce3e2e64a4710cddb95efe27df1c9d4ec4fc11c02fa9919e7fc818e85d0e6e00', '\xbb9e69b98f7d5c31a029df455d7ec3c2a71f0fe59221e155d4a05aec12ef923d');
INSERT INTO postern.audit_logs VALUES (1, '2026-12-29 10:32:16.820005+00', '2026-12-29 10:32:16.820005+00', 4244715968025096295, 8678597917375971196, 1, 'default', 'tenant:paused', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.endpoint.create', 'ep_4b0353b2be12ce62', '\x012a9eda71f6f2ffd193796d235b8a37a4212580a7c297152b67176d99abd06a3188ce59d3513c403a71', '\x', '\x012a9eda71bc0beadd14b2ab2dfd8222998e14a0713562dca7f8418d82e69e1113e5ff9c332c5e6bbcf7', '\x01b6cd59128e29c7d864393b18729566ab25e2cc684a48bf3b6648a7e2852d105aea4c979ddc554e27732f47890cf951cb3ad96a651cc732c951e1976657ddb9947c21db6d298f6774fd5b0872e3a7a22386ae6f30a0e8b1d0ad4dcba56306875279cb15062e0f8b464f369ea5d71ed956ff', '\x0000000000000000000000000000000000000000000000000000000000000000', '\xdc01cccdc5c59a01b746cfb7b541344d6bca7a89c379470d655fc02ec92bc14b');
INSERT INTO postern.audit_logs VALUES (2, '2026-12-29 10:32:16.827217+00', '2026-12-29 10:32:16.827217+00', 4244715968025096295, 8678597917375971196, 1, 'default', 'tenant:paused', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.endpoint.pause', 'ep_4b0353b2be12ce62', '\x012a9eda719549267e0a0154e14c5bae4ccd22e5091b3bd06efb243d295d0fc52a56e8bb1a83a2ab3dea', '\x', '\x012a9eda713161c69c83b6d867166835c941fdf0de18919de507ebf799afcb47d941e54b73f4420242d2', '\x01b6cd5912920eb00763e7f049a29c9f8d24e414d4310d0479e7bc289a400c15ab20a4de53e36ce712fe13717214eff80e61f698c186ac1983fa6765e3100920294a17c17a42b6219d6ecf121647a6cddd0377c2cda3997930aa9e80e833cf8f5f618c983caef1a149f9c6f42fba3dedc77a', '\xdc01cccdc5c59a01b746cfb7b541344d6bca7a89c379470d655fc02ec92bc14b', '\x32fbb253d6456e0c27438a0e48b467812e8914e0ffe6f8a22575c1ea81cd5376');
INSERT INTO postern.audit_logs VALUES (1, '2026-12-29 10:32:16.870539+00', '2026-12-29 10:32:16.870539+00', 4244715968025096295, 0, 1, 'default', 'tenant:held', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.hold.create', '', '\x012a9eda716f460f9337c81648b4311e187b0da820af7a311828af0a7d24894947d9b228cbb8655f901a', '\x', '\x012a9eda71762560b7b1b3772a8b910a367c7a1679ae73183dd5ff5386752726cd065f27fba2635e428f', '\x', '\x0000000000000000000000000000000000000000000000000000000000000000', '\x6305c2ffd2fdaf6b866f92156242dcf7cd5ac09ea76ce8f79c7b71e80740930b');
INSERT INTO postern.audit_logs VALUES (2, '2026-12-29 10:32:16.882059+00', '2026-12-29 10:32:16.882059+00', 4244715968025096295, 1252569347182895851, 1, 'default', 'tenant:held', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.endpoint.create', 'ep_4a6f6dbb8e555284', '\x012a9eda718c6e56440672251eed0395bd5fcc2515e393b1728ad93bf8666b4865246bc8699315169d4d', '\x', '\x012a9eda71e49373733b135bbd206bd6969d258a661fe1c372238172ef4275136ed9a83fb5f2d720171a', '\x01085e9170d77f182d29fbf527bfc3b9129ba095500f24a62aa630ab9a5ae4404a51baacb0db30a576c67376a80ec7352e39484a2fe565964fdb5704c93c0a269f7af25c74a830547ec06aae37b39591314cbb03c7c1e6619a154203019789c3cbe049ee437dc44906b7', '\x6305c2ffd2fdaf6b866f92156242dcf7cd5ac09ea76ce8f79c7b71e80740930b', '\x70038a33c2705f63d5f704cccef6eb0a3c00547f0878ce7f25e263e84191d886');
INSERT INTO postern.audit_logs VALUES (1, '2026-12-29 10:32:16.925978+00', '2026-12-29 10:32:16.925978+00', 4244715968025096295, 8120014933137779641, 1, 'default', 'tenant:ordered', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.endpoint.create', 'ep_5837117d14a24ff3', '\x012a9eda7181f1d764b78989a8ba0cee664283fb3d34937ba80b28bdcbdac20c771a09f1312d3cb06f59', '\x', '\x012a9eda7187bb2c3ef872096164cd0480f50689e5a98177d8a2606601fe58de18b24fd16aa023da418b', '\x0155ba678f9c209ae1a76a616407045b9a35c091f0a90d8a03300d5aac7fd27cfbab696237a8b9c4d430ba5f54b47f18253f427f491709a7981ab697ee5afdae41c8721419b0775155d5c273c92dd2ae998b6bb3e816d1cf565cd8568c57e61d8436e4aaf28597e3ede5', '\x0000000000000000000000000000000000000000000000000000000000000000', '\x80a3a178b581142ac909d2ef25dd4c3a0c43433e52846722f59a00dfa351d8bf');
INSERT INTO postern.audit_logs VALUES (1, '2026-12-29 10:32:16.991153+00', '2026-12-29 10:32:16.991153+00', 4244715968025096295, 4872549986450716063, 1, 'default', 'tenant:breaker', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.endpoint.create', 'ep_4305e9bdb479db1d', '\x012a9eda710cf65c761bdc472ecf8466b414600ffc8be0343ca75777e09ec9131c3d78f9077a4e09eee9', '\x', '\x012a9eda71da45f35a993d9db694ac8777b65e1d70ec5aed8d0ce850c13bb153a4c26f42ed7b3246a671', '\x016754b5821ce523f726a2ad8aad741535e6431e78a7da8634a3ecdf3d23ef9fecb08f2b0ab7d0da00377cbff160c7f53d4d349d6d31afe0990f16f86113c47d723ccb356f2cb13db4ec8333dbb0b095c5ce37b8040bbbb90996971a42fe6f86ae01efe2a1bdef87da0c', '\x0000000000000000000000000000000000000000000000000000000000000000', '\x3d314ce4a226a104e8cc0cb6022a5184a61c1283b559915703dd0da8c332cf01');
INSERT INTO postern.audit_logs VALUES (1, '2026-12-29 10:32:16.998772+00', '2026-12-29 10:32:16.998772+00', 4244715968025096295, 7541423669304999915, 1, 'default', 'tenant:gone', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.endpoint.create', 'ep_09ca526ffd57fe65', '\x012a9eda718ad3970d7e3174d9e50992cf69759271e4c0e4b3a7014c92e5c014864fcc5f3e5ecb28cc88', '\x', '\x012a9eda71f5424b34d85014473cd1b797850d1d7a3e680ca00bd59e25125ac9c8f43236a065949857a1', '\x018c3045cd285b2f4dc1477cca42be785fb42adf88ae81cb94c3ea50e958859b63bf8049ac917aec7686b6ea4ef2366a3ea4240eb194b1856df35a8584ece51049bd823fac7aa5b36c6c0f8f06f2641945affc6d9b8510a6f5715ec5eb5f50da44110715e03ef3287cd2', '\x0000000000000000000000000000000000000000000000000000000000000000', '\xa16194ccd8d7501e873906ce9eddb3c695ccec6388f3ddbd37881cfce4ddcb2f');
INSERT INTO postern.audit_logs VALUES (1, '2026-12-29 10:32:17.112646+00', '2026-12-29 10:32:17.112646+00', 4244715968025096295, 2387521119375868808, 1, 'default', 'tenant:pull', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.endpoint.create', 'ep_359e8770ca89cc25', '\x012a9eda710fc9c404eb3f24a33d8b3bed110cca852f764f0c4f11172051e6606f5527be638330dd2040', '\x', '\x012a9eda71c4b34e72225ccada230c0a80bc6f56f95902d007c85e35b54d70cf79c2cb278709fd01ed2f', '\x01d77383f4c879d393119bd1df9b7d66616ff9a5fd73cea5fcc3cec4d8f454d5cce5c724fcfaa23ea325c359241634476524fc93ce8c14fdf25b2c82d7', '\x0000000000000000000000000000000000000000000000000000000000000000', '\xdd2a79e70fc5555a696d7141dc0bd73b0425e58225a029ac4fa2dbb0d3c1f030');
INSERT INTO postern.audit_logs VALUES (1, '2026-12-29 10:32:17.161714+00', '2026-12-29 10:32:17.161714+00', 4244715968025096295, 215102501022782914, 1, 'default', 'tenant:dead-letter', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.endpoint.create', 'ep_66089938308df82d', '\x012a9eda71dd0710d8e883d2a976ebffbd051b496f2752e2d2b5fbbaed2a89d092fc464352e181aadfc7', '\x', '\x012a9eda7139fa5cfe722f32f8da8369c851b2f9cecf46986b2fb450456a30f1ba2620e393ad09ae6b97', '\x0170299b7177718bca23d3e9db7e524bce282b52ac7c1bf473232d394100200b1505bf09d8a5e0c08f79e5388eddb1d0d85455d538b68ea1f7107544e56d5eaa2d0b118a5c3a095b9da04f1f660a4e0bad80ca5c0bbf35557b1427def379a9402243256227f3520b0a27', '\x0000000000000000000000000000000000000000000000000000000000000000', '\xdb63174c495f33a31830fc1dc3b8a9033d8dd9ed4cfa8064a6748219b6d49dd6');
INSERT INTO postern.audit_logs VALUES (1, '2026-12-29 10:32:17.187759+00', '2026-12-29 10:32:17.187759+00', 5538050103219895821, 1167004526353378644, 1, 'default', 'tenant:stream', 'key_78ea4248cfb599f0', 'request-1', 'user:1', 'user.invite', 'user:2', '\x010cb6e8ffed30ad193f0238bb291826bb3125180bfd83c307e099243f6a9e880d1c1f22', '\x', '\x010cb6e8ffd189662eead20ad9a935fca63d707a718cfbbce6a4ecc93cfd2c1a505c32c84aa43021c991f9e9', '\x0131e660de6839be48e153718d46b5d6935b8b03720a7d9a26fc162522d5e75570d7200e72aea8c9ca5e62eb2abfd41b68', '\x0000000000000000000000000000000000000000000000000000000000000000', '\x2dab50b9d98e3a21651b03879729c9203dd604855494aa27d54f110b0454b616');
INSERT INTO postern.audit_logs VALUES (2, '2026-12-29 10:32:17.195084+00', '2026-12-29 10:32:17.195084+00', 7107084254934778137, 0, 1, 'default', 'tenant:stream', 'key_78ea4248cfb599f0', '', 'user:erased', 'user.invite', 'user:2', '\x01802f18ba5d2844a974449c30fa90fb5e11171e4a1113cc47c2575be37053a78b0db15761deca87', '\x', '\x', '\x', '\x2dab50b9d98e3a21651b03879729c9203dd604855494aa27d54f110b0454b616', '\x034eb1155bafeaff0e059dd3d74b7a5c2f00eff2df27bc6818081a103460c9ac');
INSERT INTO postern.audit_logs VALUES (7, '2026-12-29 10:32:17.20215+00', '2026-12-29 10:32:17.20215+00', 4244715968025096295, 0, 1, 'default', 'environment', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.audit.erase', 'user:erased', '\x012a9eda71f5ce2815fd9317704f0206dd5b1a1e6e69abe9019f9d600093e3d7902443472bf37c6d514a', '\x', '\x012a9eda715998397ade73d036241253fe068dab7e2d3d678433c4f1686f151f4c9760b0bbe9d72f3bfc', '\x', '\xbb9e69b98f7d5c31a029df455d7ec3c2a71f0fe59221e155d4a05aec12ef923d', '\xcd40b7c4356a69778cec7e7fbf0cb507681fec8c297feef5b0faeab18355d071');
INSERT INTO postern.audit_logs VALUES (1, '2026-12-29 10:32:17.209238+00', '2026-12-29 10:32:17.209238+00', 0, 0, 1, 'default', 'tenant:tampered', 'key_78ea4248cfb599f0', '', 'user:1', 'x', 'user:2', '\x', '\x', '\x', '\x', '\x0000000000000000000000000000000000000000000000000000000000000000', '\x3fd3cd6f3d94dcfe7dbdb501d7b79aedf5577f6f51c825873b2ea6745406872e');
INSERT INTO postern.audit_logs VALUES (3, '2026-12-29 10:32:17.231415+00', '2026-12-29 10:32:17.231415+00', 4244715968025096295, 258475244413810433, 1, 'default', 'tenant:stream', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.endpoint.create', 'ep_1d1b04e7627e7397', '\x012a9eda71af428f309bcedfb8552465dde584bf7e83e231999c07338934582e3057ff0db2ff23ba5987', '\x', '\x012a9eda71bd6369930118d5069834442bf9ff05e75255f501717a49194cd3ed0fd8178d0e1225792243', '\x01c2bf743c7da59b96a8155eff66a4128b9b8b503d482ae857263a55e2a3444455a96970932598298b7a8ad392c402dfd69caebb4172a22e0f8bc5d9879703f5774364ee49c75d89f967de1977a33cf98ae19befaee2839f535275af3ca53f818137b311', '\x034eb1155bafeaff0e059dd3d74b7a5c2f00eff2df27bc6818081a103460c9ac', '\xa2e647d37d7ed7ca27e9f858339a51dffbacead9c98d00edb8265f3d2b7d1afb');
INSERT INTO postern.audit_logs VALUES (1, '2026-12-29 10:32:17.406893+00', '2026-12-29 10:32:17.406893+00', 4244715968025096295, 4145396935868489107, 1, 'default', 'tenant:leased', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.endpoint.create', 'ep_179d5051a19edcc8', '\x012a9eda7100855baaf7c567a429c5b991e5d32fbcab3e6c3b0fb90a1e5e406eca2a8466dbd1899ac782', '\x', '\x012a9eda71b9126c9a650db88b3b2435d2e5d4cc2ad0f8c818054ab6c2231a4b42ca61b91e6c538cd4cd', '\x01d2f3af809920e8c2f3f05f72ad4e4a686647b81e5c5cf84f592ca13426213ca237e9565552f2765c7a10521eebcedd5dea4d327f0b54743e6dd0c78336f75ebcdd7b46663805b0d141b427a9f5f77f724e80556defbae13a6fa759f4c77ffcfbc9ab750e270775c6c3', '\x0000000000000000000000000000000000000000000000000000000000000000', '\x5056b8fc0025b4a2b8b0d67e2cf0ee326a1ac6394c1f74eacb64f40ef9a933c0');
INSERT INTO postern.audit_logs VALUES (1, '2026-12-29 10:32:17.416003+00', '2026-12-29 10:32:17.416003+00', 4244715968025096295, 7258942343452748731, 1, 'default', 'tenant:claimed', 'key_78ea4248cfb599f0', '', 'key_78ea4248cfb599f0', 'postern.endpoint.create', 'ep_629a8b18debaa73b', '\x012a9eda716176dfe69deb6557ae3a0d1d00eb3729515e7e208005a854019dd361242be10898424bb1ca', '\x', '\x012a9eda71962ce3fd27a90d0fa901709f4cd04a7b94631353665a76a430b25b802dc0567f37cf2fa9f8', '\x01229a806dad9e9d971b1313bd7fc8b351d3bf8e41e911061da7a8813ea620612c4fb6ab34b555ce5a201d6559ed3bd66dd371cb51f67f98c406f601f0ce7757cec969b33f63f1100f6ec95d55fba6281e692aa61aeb42bdbb6ebe5ebbf2d33122198944d3fc76afdab7', '\x0000000000000000000000000000000000000000000000000000000000000000', '\x6c491b6d591685994304b897efe7c3a7b94cf8edf7f794a5984fe9376f121025');
INSERT INTO postern.audit_logs VALUES (1, '2026-12-29 10:32:17.449088+00', '2026-12-29 10:32:17.449088+00', 0, 0, 1, 'default', 'tenant:unsigned', 'key_78ea4248cfb599f0', '', 'user:1', 'user.invite', 'user:2', '\x', '\x', '\x', '\x', '\x0000000000000000000000000000000000000000000000000000000000000000', '\x8631d2d69943c9317aac4aa3bc15f6219fb36eb0bd890939f1e1425e374903cf');

INSERT INTO postern.audit_subjects VALUES (8777381871846840905, 'default', 'ep_243fac0f7b182faf', '\x016d16a5133d4cbdd20bdb055763be9fc18a0c130651fcf2ed11bc056971250b493129af754a9152f13627cc4397376bf95b30ff648919f808b129365a7a76d3bc');
INSERT INTO postern.audit_subjects VALUES (4244715968025096295, 'default', 'key_78ea4248cfb599f0', '\x016d16a513da1477b7fabf8f6352fbe06e0a63354fbb928374d35764f83aa237834625c447f4be8fa1db7ebf9b749c3774d720e99f338f8eeac29fae95076544e5');
INSERT INTO postern.audit_subjects VALUES (4835329083506238582, 'default', 'key_6508eac3d7ddf812', '\x01c89d03e862657c1a6f06551252da8f334a12f7c9a9261bcbd2dea1527a81c3428655c723d68b75951209d7cd30441d704702dfde263de91b7e3efed22debe57a');
INSERT INTO postern.audit_subjects VALUES (1331930183818097558, 'default', 'key_0d3813ba344613f2', '\x01c89d03e89154136c15e8b275199452e71d22f60466caf2c33ca14795e921ad9c01532c81c5df0f08a5ae058f19b462588851ba25120bd103ed4ce52de4e5557b');
INSERT INTO postern.audit_subjects VALUES (4633799502202751176, 'default', 'key_40ccab47e1a0e03a', '\x01c89d03e8f9c6f96d83e714f7de83bffa5420296d4058cb818b1e238a4bdf32a99ed84998cd9d612778740b0bc33bfe535cfd6f65add96ae79537ca7513b90bbe');
INSERT INTO postern.audit_subjects VALUES (4728952121969560715, 'default', 'invoice.paid', '\x01c89d03e837d7bd8d77fb5210e79db2077edf2a44d36c6aca2fefc54131ecddc236a6542bdfd4926e06358fad30599b52f1238950a3034605c2b6377ad05da615');
INSERT INTO postern.audit_subjects VALUES (5283840374043425015, 'default', 'signin.code', '\x01c89d03e85f3b107d50c31484c3f81be175ffe703ae6cce487b26b1f95ffede010997eb6deec1305f0958b25b2a74b8afc46d4463e543536e2ce4d717a71e9736');
INSERT INTO postern.audit_subjects VALUES (9005705915991405416, 'default', 'ep_68e4f8d63bfe2753', '\x01c89d03e8561467b26964f7dae56a45f1d95b6269e911b9af597f08c83e44fbb00be8cb33b8698ad38fde5f90d4191590423a23bf3aa2cd93abd27335f3833cc7');
INSERT INTO postern.audit_subjects VALUES (2113664620905556306, 'default', 'ep_255845e26b0592bb', '\x01c89d03e879b8b0ddf9c5629e7111748345fe73bfdba10f77d053e4b19abc017665831cd3649a15d9cce6c1fc59c188599263e8381e7b14f5ca61e6045ec518ef');
INSERT INTO postern.audit_subjects VALUES (8318481771221386567, 'default', 'ep_3da56691bad9bd38', '\x01c89d03e8c3e439a10485ba4fc5e13ea3fbe6b4c2865b58e66d87122adcb710305b95be7a7d8db218f75fe4aaefa770ee1ab6820a29f68e874b7a0eca073e9696');
INSERT INTO postern.audit_subjects VALUES (8678597917375971196, 'default', 'ep_4b0353b2be12ce62', '\x01c89d03e8c02b858a448d8c2466a3c89aca6af25f701d89cd8252eddfe9510db912f04427331f67060baae6133814d324dc03f6e94b62154166cd1d995c1074ef');
INSERT INTO postern.audit_subjects VALUES (1252569347182895851, 'default', 'ep_4a6f6dbb8e555284', '\x01c89d03e8772a667fd62f07c3de92f4a7440c750a79326f3e29e083f37696d89747b377e0e56081c66a3b5e5e5808050c4ff4d4d23638b99ed397542d0b89171d');
INSERT INTO postern.audit_subjects VALUES (8120014933137779641, 'default', 'ep_5837117d14a24ff3', '\x01c89d03e83427f4bc42c0f3261c324b13c136ec9a9e8a310339c7c1d43ab772b0e3a9a8cc43aa7f2c302e61ea1aeba6583643faccc066e410151a3bcfc47f9f47');
INSERT INTO postern.audit_subjects VALUES (4872549986450716063, 'default', 'ep_4305e9bdb479db1d', '\x01c89d03e8e966a04588ee3f54fded3460e7243efdc34659fb354245a5e02ccf4b33bb6b1415f72066b6c1b75bea4767b04f1aee6a8da933ec1e9bc9382de04559');
INSERT INTO postern.audit_subjects VALUES (7541423669304999915, 'default', 'ep_09ca526ffd57fe65', '\x01c89d03e8c1e347e92af197af4bdc986e4604ae39a2d98115ac58303363cf33f800741c431f9954cc0f6858f5e722fa27ed1f6c8e693220321bd7aa8861129d3a');
INSERT INTO postern.audit_subjects VALUES (2387521119375868808, 'default', 'ep_359e8770ca89cc25', '\x01c89d03e86de0d8d77567b9b34d7e3be6d1a9e6fa9874326fa513051a0c94c9f2eac82dc78c62afe0b104549569820ede41d654cefb45e92aa79d8d1f77ae803e');
INSERT INTO postern.audit_subjects VALUES (215102501022782914, 'default', 'ep_66089938308df82d', '\x01c89d03e863fef1328d59162b93246b703412fcfcb822885e128bd5f30a88d330bad30aada1f368edad599a74f614648d2a36dac55168d94865d3897965aee48a');
INSERT INTO postern.audit_subjects VALUES (5538050103219895821, 'default', 'user:1', '\x01c89d03e89a7018ce6754b63635e8dd394d83c9a6c3d5af928d32c20065644f609b50a5e2b6804baa207ce6e4c07f571b3e95be3e5278f68d8a7472bd60e62295');
INSERT INTO postern.audit_subjects VALUES (1167004526353378644, 'default', 'user:2', '\x01c89d03e8f33e33f1ac100d75e67c94f78ea1569cf48ea75320d6174e83d27bca926e16a555a94a09af3dba6a58e569472866dee5ec4e0dd64e1ed5a64b26b391');
INSERT INTO postern.audit_subjects VALUES (258475244413810433, 'default', 'ep_1d1b04e7627e7397', '\x01c89d03e82768f2e8cb2ba4b8faadcd76de8d7f765d191c687f610c89570da70c3d4939c2d9e395aa7a8549dffa6652b33beacffe83cb79c7dbdfcdf54e431340');
INSERT INTO postern.audit_subjects VALUES (4145396935868489107, 'default', 'ep_179d5051a19edcc8', '\x01c89d03e8d70b151a52684f7a18770f19f90943a34f64cd87bc68c505f23982d94f370abcbbb858b78baa202948ace5fd02ee234bcb2038831191cc8f9dcf5ca5');
INSERT INTO postern.audit_subjects VALUES (7258942343452748731, 'default', 'ep_629a8b18debaa73b', '\x01c89d03e8c85107da48bb9bbd6b643851b5ea5caff81f13a4bbc8debc69e68911989ca3b39ce2fc975f5ce8115f5022009247ee311f8e34f6aad89061aea166b1');

INSERT INTO postern.catalogs VALUES ('default', false);

INSERT INTO postern.chores VALUES ('give_up', '2026-12-29 10:32:16.13902+00', '');
INSERT INTO postern.chores VALUES ('expiry', '2026-12-29 10:32:16.149981+00', '');
INSERT INTO postern.chores VALUES ('orphans', '2026-12-29 10:32:16.156108+00', '');
INSERT INTO postern.chores VALUES ('audit_streams', '2026-12-29 10:32:16.184667+00', '');
INSERT INTO postern.chores VALUES ('vacuum', '2026-12-29 10:32:16.187198+00', '');

INSERT INTO postern.dead_letters VALUES ('default', '0663c34d-e938-daa5-a866-1cf2f00c7931', '2026-12-29 10:32:17.174666+00', 1, 'database: no');

INSERT INTO postern.deliveries VALUES (7558439673647736659, 1, '0663c34d-de54-2544-846d-82be473cee5f', '2026-12-29 10:32:16.519605+00', '2026-12-29 10:32:16.558215+00', '2026-12-29 10:32:16.534142+00', 11, 200, '\x7468616e6b73', 1, NULL, false, false);
INSERT INTO postern.deliveries VALUES (7558439673647736659, 2, '0663c34d-de72-656f-a8b1-de0aa2e45932', '2026-12-29 10:32:16.519605+00', '2026-12-29 10:32:16.558215+00', '2026-12-29 10:32:16.534142+00', 11, 200, '\x', 1, NULL, false, false);
INSERT INTO postern.deliveries VALUES (2690977616114324155, 1, '0663c34d-e0f0-f307-aa1b-1bdfb109d521', '2026-12-29 10:32:16.644855+00', '2026-12-29 10:32:16.660734+00', NULL, 0, 0, '\x', 1, 1, false, false);
INSERT INTO postern.deliveries VALUES (4442069383561985336, 1, '0663c34d-e272-b72e-8f70-3e3ac1e6e475', '2026-12-29 10:32:16.731458+00', '2026-12-29 10:32:16.773809+00', NULL, 0, 0, '\x', 0, 4, false, false);
INSERT INTO postern.deliveries VALUES (5405256004932914786, 1, '0663c34d-e41f-0436-93fc-5086301c6a98', '2026-12-29 10:32:16.847689+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, true);
INSERT INTO postern.deliveries VALUES (5363626333535818372, 1, '0663c34d-e4f4-8057-ac2a-fe454ca52705', '2026-12-29 10:32:16.902979+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false);
INSERT INTO postern.deliveries VALUES (6356568627971510259, 1, '0663c34d-e59f-1ea9-88dd-0a520416fabc', '2026-12-29 10:32:16.944844+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false);
INSERT INTO postern.deliveries VALUES (6356568627971510259, 2, '0663c34d-e5b5-a1e9-b9d0-3a47d5686f31', '2026-12-29 10:32:16.944844+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false);
INSERT INTO postern.deliveries VALUES (6356568627971510259, 3, '0663c34d-e5ba-6863-8ccc-938137e1788b', '2026-12-29 10:32:16.944844+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false);
INSERT INTO postern.deliveries VALUES (4829523176410700573, 1, '0663c34d-e6bc-2bad-903c-0e73980fae45', '2026-12-29 10:32:17.02691+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false);
INSERT INTO postern.deliveries VALUES (705466932582153829, 1, '0663c34d-e7c1-d920-9e56-d0568808c903', '2026-12-29 10:32:17.076309+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false);
INSERT INTO postern.deliveries VALUES (3863674448834579493, 1, '0663c34d-e87e-b6f5-a242-192f3376c207', '2026-12-29 10:32:17.12908+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false);
INSERT INTO postern.deliveries VALUES (3863674448834579493, 2, '0663c34d-e883-c416-889e-480c21ee10d5', '2026-12-29 10:32:17.12908+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false);
INSERT INTO postern.deliveries VALUES (2097275443307508631, 1, '0663c34d-eb9a-b40a-ad2c-80c3af253e73', '2026-12-29 10:32:17.318458+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false);
INSERT INTO postern.deliveries VALUES (1701604545750031560, 1, '0663c34d-f491-5f63-ad4b-0cfd39a3b73a', '2026-12-29 10:32:17.963052+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false);

INSERT INTO postern.endpoints VALUES (2611995491387846575, '2026-12-29 10:32:15.792265+00', '2026-12-29 10:32:15.792265+00', NULL, false, false, false, 1, 0, 'default', 'default/old-master-key', 'ACTIVE', '{*}', 'https://receiver.invalid/old-master-key', '', 'old-master-key', '{}', '\x', '\x', '\x016d16a5132ab625dda068267f9b9ad391459fac28a75005895e03058f79fb9b139d8ca2016448250f625c8c25823477e20abc66537c587c7067e76ddfb1eaf36ba50c58c3b5dd176b9e6fd0df8b97759975a6d7ef1e1a159add8144823c62db1d0d721c55bf1fa090fa57fe701de095fda5d2f0264ceb898a4d1589dba234617bae510ebabfd38c4fe175eac96bb278c761d7361ad9062a1d436570490a');
INSERT INTO postern.endpoints VALUES (7558439673647736659, '2026-12-29 10:32:16.440101+00', '2026-12-29 10:32:16.603793+00', NULL, false, false, false, 1, 0, 'default', 'default/plain', 'ACTIVE', '{*}', 'https://receiver.invalid/plain', 'An ordinary one.', 'plain', '{team=billing}', '\x', '\x', '\x01c89d03e8495e7d1749dd8dd3a813e8d89ad52175283407b2f1ab283d98718eb1ca18032d62c7d1edab58fb6d12fcc11681b1a94f748e6bc38f586cd87171c5821d41581a3085ff7ad0b69bdb7141ab9b2df2ddbd1b0a423e497c837603d85510258909a497dade2e71eb965806c8ea6bd641a8a9ca91e603144da9d971ae098774a90969fd056743c29ae94a97ab34094b6bb094de6aad8af97ba501f39c7e4ec317e8f21a41e11aebabbfa927d14d4c9e202c3998f70f0334f2d84e1d7235e44cbd8c8cefbbc142f2c88117f2cc9585f0ec936f8aee4fcd261a588454ea');
INSERT INTO postern.endpoints VALUES (2690977616114324155, '2026-12-29 10:32:16.618419+00', '2026-12-29 10:32:16.695741+00', NULL, false, false, false, 1, 0, 'default', 'default/exhausted', 'DISABLED', '{*}', 'https://receiver.invalid/exhausted', '', 'exhausted', '{}', '\x', '\x', '\x01c89d03e85ea2bccb5e0a3d3954ed67e3f404bc2ef13ad8813e8a9da279fa7c53108970bcfd765d69bd1dfe7892ca3904ab355225c62373419c8fe07dabe4e76282e6b742c2b6879da5dee952ecf10238d08f13e949446b00234e3546636f9783f64c8b68a8b3d02f5185434b694301e3a03cf24b90561d55');
INSERT INTO postern.endpoints VALUES (4442069383561985336, '2026-12-29 10:32:16.705382+00', '2026-12-29 10:32:16.741139+00', '2026-12-29 10:32:16.741139+00', false, false, false, 1, 0, 'default', 'default/deleted', 'PAUSED', '{*}', '', '', 'deleted', '{}', '\x', '\x', '\x');
INSERT INTO postern.endpoints VALUES (5405256004932914786, '2026-12-29 10:32:16.816805+00', '2026-12-29 10:32:16.82508+00', NULL, false, false, true, 1, 0, 'default', 'default/paused', 'PAUSED', '{invoice.*}', 'https://receiver.invalid/paused', '', 'paused', '{}', '\xca01130a042f666f721a0822706175736564221a0137', '\x0a0208010a0208020a14080312105374726970652d5369676e61747572650a1708041213582d4875622d5369676e61747572652d32353610011a05737669782d20012a06782d747970653207782d6576656e743a05782d6b6579', '\x01c89d03e8f8776f822e50d0acf332253332406a246efb0562317d38b4716c350f1bdd90fc8748e77827b50a1eda4d98dd83ee29a7d50de248b75d184a7a6ec560c90f2b698f30f2f0be6b44485dfb2c46c850d0899ed702955589c29f5dd1f98230de2b843b5652efb4d1ac7eabf5a3f3081b40385baeab06de4cb229da5114141c20774173eefcfdcee554928b1adeafb1a0443b4a44e53b');
INSERT INTO postern.endpoints VALUES (3863674448834579493, '2026-12-29 10:32:17.110938+00', '2026-12-29 10:32:17.110938+00', NULL, false, false, false, 2, 0, 'default', 'default/pull', 'ACTIVE', '{*}', '', '', 'pull', '{}', '\x', '\x', '\x01c89d03e8de405f5ea720ff357dd652f237fdc2738adec101caff8a34f577d687');
INSERT INTO postern.endpoints VALUES (5363626333535818372, '2026-12-29 10:32:16.878113+00', '2026-12-29 10:32:16.878113+00', NULL, false, false, false, 1, 0, 'default', 'default/held', 'ACTIVE', '{*}', 'https://receiver.invalid/held', '', 'held', '{}', '\x', '\x', '\x01c89d03e864ffef861b364fc4864bbeac14ff05f1f745027733dc63ad3c422c1400d97062f81daf87cfd50ae342a6ccf7294862efaa641221553ca5d2bec03a7ec9b45fba35c618e66298fbc28fa31cb1c562ad0e0a5ef6914e5a3c8dacc5034797cef8c087a365fc53ee543982be4dbcd352d403c16309ba');
INSERT INTO postern.endpoints VALUES (6356568627971510259, '2026-12-29 10:32:16.924247+00', '2026-12-29 10:32:16.924247+00', NULL, true, false, false, 1, 0, 'default', 'default/ordered', 'ACTIVE', '{*}', 'https://receiver.invalid/ordered', '', 'ordered', '{}', '\x', '\x', '\x01c89d03e861c339dcd0ac9362c323183d0e53231dd44dbe5249348de081bf01f59742eec62f3338555c91a8ee6b2881a17abbcf53a08b22384e8d5d61963300aeabdb1aa173a8a2e046d47b0d384b7bfb2cdccde9e33cd0dae60036813ca3aadf84375d96271b5cfe82693b9f88f181d0fdab463448149a8e');
INSERT INTO postern.endpoints VALUES (4829523176410700573, '2026-12-29 10:32:16.988983+00', '2026-12-29 10:32:16.988983+00', NULL, false, false, false, 1, 0, 'default', 'default/breaker', 'ACTIVE', '{*}', 'https://receiver.invalid/breaker', '', 'breaker', '{}', '\x', '\x', '\x01c89d03e8a8895bae79fd513d2688b5b462197703026d01e9197022c1ff5b487fdfc745cf76ca63087500286989ef035bf4cca879c7eb414451845df367a52c8d13ae485dbce02d021eef5a3066d45c3c772588e54e5d8f3d3a874f48d0d793d0d1f022f9b6ad6fd4137239d47d668756ce5a44159a07eafb');
INSERT INTO postern.endpoints VALUES (705466932582153829, '2026-12-29 10:32:16.996951+00', '2026-12-29 10:32:16.996951+00', NULL, false, false, false, 1, 0, 'default', 'default/gone', 'ACTIVE', '{*}', 'https://receiver.invalid/gone', '', 'gone', '{}', '\x', '\x', '\x01c89d03e862837381384f586e64ea5cb5888dde636a208396b3de5c2cb88b4925c895d217c2cac6499427267d59aaf7167458487cb0d81bb32ce7832f1cb9f54eb4d422116cfb79909e42566699ef5fc42ae2b484c1e23c426c44080504b9f0d78a9f54d70aee3ea0df01e14e69500aaffa70779f4772a678');
INSERT INTO postern.endpoints VALUES (7352294858294163501, '2026-12-29 10:32:17.160121+00', '2026-12-29 10:32:17.160121+00', NULL, false, false, false, 1, 0, 'default', 'default/dead-letter', 'ACTIVE', '{*}', 'https://receiver.invalid/dead-letter', '', 'dead-letter', '{}', '\x', '\x', '\x01c89d03e8010015980f04ce181ca02360ff96283eab682b93db990c65ce1e10096d3231570c33bc763078cc9c14a4fe6c5bdb2fdf816514add30d3d2496d975c454cb4281024035e841fc83bec7ea96a8d601651697f55c777a075295c62b32ff91c910589399fd3eb9ccab66085e95ae914b5d20812b1089');
INSERT INTO postern.endpoints VALUES (2097275443307508631, '2026-12-29 10:32:17.225149+00', '2026-12-29 10:32:17.225149+00', NULL, true, false, false, 3, 1, 'default', 'default/stream', 'ACTIVE', '{}', 'https://receiver.invalid/stream', '', 'stream', '{}', '\x', '\x', '\x01c89d03e8b676a4f2de4bd4fc456b2d3c9efa70fca5d0bdcc9a3b273a884df35527dd4295a27836e66ee6db2ae9512cad4c493895ad92a49ca543915c883ab5c310b8adb2668034f43c068367032ecf09f2fd2436ad11143bba1c65373134c888131592efa01179d85a01182be959a0d28c9b6d6dee66772c');
INSERT INTO postern.endpoints VALUES (1701604545750031560, '2026-12-29 10:32:17.405105+00', '2026-12-29 10:32:17.405105+00', NULL, false, false, false, 1, 0, 'default', 'default/leased', 'ACTIVE', '{*}', 'https://receiver.invalid/leased', '', 'leased', '{}', '\x', '\x', '\x01c89d03e83ae60453a310da233c402ab8b9ef9db8a2324f4862d9f2f9c4c743374904a1815e23ae0e32624380ab1c24eecce12b13ffc3a44e52e129490d23bc1a70119bbcd2491ec8a1ac51a8ebb32237ae500e25ba70dfdfea25d89897015bbfceee99b3f72be6136d0d2180c166b65a6fa0e548c7a94a0f');
INSERT INTO postern.endpoints VALUES (7105144301062629179, '2026-12-29 10:32:17.413577+00', '2026-12-29 10:32:17.413577+00', NULL, false, false, false, 1, 0, 'default', 'default/claimed', 'ACTIVE', '{*}', 'https://receiver.invalid/claimed', '', 'claimed', '{}', '\x', '\x', '\x01c89d03e880f55ca165b632a10fb78f834e9173897219cf215f6d9dad73df2723924ba45ad8f6465faa48f6a2b452f8fcd0f289d89b2c96fbb38692a8379673341d9f0b1a16b8eec770920836feb3cdf02f0330594d06b6895c62abf58c46f73cf7277b37fd162d9cfea1dede58e632e38e25afa38accdc58');

INSERT INTO postern.event_types VALUES ('default', 'invoice.paid', true, 'Paid.', '{}', '', '{}');
INSERT INTO postern.event_types VALUES ('default', 'signin.code', false, '', '', 'Not yet.', '{/code}');

INSERT INTO postern.events VALUES ('0663c34d-de54-2544-846d-82be473cee5f', NULL, NULL, NULL, false, 'default', 'plain', 'invoice.paid', 'invoice-1', NULL, '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01', NULL, '{ "for":	"plain", "n": 1.50, "name": "Zoë" }');
INSERT INTO postern.events VALUES ('0663c34d-de72-656f-a8b1-de0aa2e45932', NULL, NULL, NULL, true, 'default', 'plain', 'signin.code', NULL, NULL, NULL, '{/code}', '{"code": "[redacted]"}');
INSERT INTO postern.events VALUES ('0663c34d-e0f0-f307-aa1b-1bdfb109d521', NULL, NULL, NULL, false, 'default', 'exhausted', 'invoice.paid', NULL, NULL, NULL, NULL, '{ "for":	"exhausted", "n": 1.50, "name": "Zoë" }');
INSERT INTO postern.events VALUES ('0663c34d-e1ad-bf78-a3fd-845e45bc7957', NULL, NULL, NULL, false, 'default', '', 'postern.delivery.exhausted', NULL, NULL, NULL, NULL, '{"delivery_id":"dlv_0663c34de0f0f307aa1b1bdfb109d521255845e26b0592bb","event_id":"evt_0663c34de0f0f307aa1b1bdfb109d521","endpoint_id":"ep_255845e26b0592bb","reason":"OUT_OF_ATTEMPTS","tenant":"exhausted"}');
INSERT INTO postern.events VALUES ('0663c34d-e272-b72e-8f70-3e3ac1e6e475', NULL, NULL, NULL, false, 'default', 'deleted', 'invoice.paid', NULL, NULL, NULL, NULL, '{ "for":	"deleted", "n": 1.50, "name": "Zoë" }');
INSERT INTO postern.events VALUES ('0663c34d-e388-e92f-b132-83b62961aba2', '9000-01-01 00:00:00+00', NULL, '2026-12-29 10:32:16.7996+00', false, 'default', 'plain', 'invoice.paid', NULL, NULL, NULL, NULL, '{ "for":	"plain", "n": 1.50, "name": "Zoë" }');
INSERT INTO postern.events VALUES ('0663c34d-e3d2-5c39-b5a8-3e3c7a1bbc2a', NULL, NULL, NULL, false, 'staging', '', 'invoice.paid', NULL, NULL, NULL, NULL, '{}');
INSERT INTO postern.events VALUES ('0663c34d-e41a-41a7-b35c-d4aa3f96d6b9', NULL, NULL, NULL, false, 'default', 'paused', 'invoice.paid', NULL, NULL, NULL, NULL, '{"for": "nobody"}');
INSERT INTO postern.events VALUES ('0663c34d-e41f-0436-93fc-5086301c6a98', NULL, NULL, NULL, false, 'default', 'paused', 'invoice.paid', 'invoice-2', NULL, '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01', NULL, '{ "for":	"paused", "n": 1.50, "name": "Zoë" }');
INSERT INTO postern.events VALUES ('0663c34d-e4f4-8057-ac2a-fe454ca52705', NULL, '9000-01-01 00:00:00+00', NULL, false, 'default', 'held', 'invoice.paid', NULL, NULL, NULL, '{/name}', '{ "for":	"held", "n": 1.50, "name": "Zoë" }');
INSERT INTO postern.events VALUES ('0663c34d-e59f-1ea9-88dd-0a520416fabc', NULL, NULL, NULL, false, 'default', 'ordered', 'invoice.paid', NULL, 'order-1', NULL, NULL, '{"n": 1}');
INSERT INTO postern.events VALUES ('0663c34d-e5b5-a1e9-b9d0-3a47d5686f31', NULL, NULL, NULL, false, 'default', 'ordered', 'invoice.paid', NULL, 'order-1', NULL, NULL, '{"n": 2}');
INSERT INTO postern.events VALUES ('0663c34d-e5ba-6863-8ccc-938137e1788b', NULL, NULL, NULL, false, 'default', 'ordered', 'invoice.paid', NULL, 'order-1', NULL, NULL, '{"n": 3}');
INSERT INTO postern.events VALUES ('0663c34d-e6bc-2bad-903c-0e73980fae45', NULL, NULL, NULL, false, 'default', 'breaker', 'invoice.paid', NULL, NULL, NULL, NULL, '{ "for":	"breaker", "n": 1.50, "name": "Zoë" }');
INSERT INTO postern.events VALUES ('0663c34d-e76b-9226-bd6d-d0bf5ad1ef37', NULL, NULL, NULL, false, 'default', '', 'postern.endpoint.breaker_opened', NULL, NULL, NULL, NULL, '{"endpoint_id":"ep_4305e9bdb479db1d","error":"HTTP 500","tenant":"breaker"}');
INSERT INTO postern.events VALUES ('0663c34d-e7c1-d920-9e56-d0568808c903', NULL, NULL, NULL, false, 'default', 'gone', 'invoice.paid', NULL, NULL, NULL, NULL, '{ "for":	"gone", "n": 1.50, "name": "Zoë" }');
INSERT INTO postern.events VALUES ('0663c34d-e818-df8e-8f34-bc71835ab50e', NULL, NULL, NULL, false, 'default', '', 'postern.endpoint.gone', NULL, NULL, NULL, NULL, '{"endpoint_id":"ep_09ca526ffd57fe65","error":"HTTP 410","tenant":"gone"}');
INSERT INTO postern.events VALUES ('0663c34d-e87e-b6f5-a242-192f3376c207', NULL, NULL, NULL, false, 'default', 'pull', 'invoice.paid', 'pull-1', NULL, NULL, NULL, '{ "for":	"pull", "n": 1.50, "name": "Zoë" }');
INSERT INTO postern.events VALUES ('0663c34d-e883-c416-889e-480c21ee10d5', NULL, NULL, NULL, false, 'default', 'pull', 'invoice.paid', 'pull-2', NULL, NULL, NULL, '{ "for":	"pull", "n": 1.50, "name": "Zoë" }');
INSERT INTO postern.events VALUES ('0663c34d-e938-daa5-a866-1cf2f00c7931', NULL, NULL, NULL, false, 'default', 'dead-letter', 'invoice.paid', NULL, NULL, NULL, NULL, '{ "for":	"dead-letter", "n": 1.50, "name": "Zoë" }');
INSERT INTO postern.events VALUES ('0663c34d-e96a-2a22-8ddb-e085fb7dea0a', NULL, NULL, NULL, false, 'default', '', 'postern.event.dead_lettered', NULL, NULL, NULL, NULL, '{"event_id":"evt_0663c34de938daa5a8661cf2f00c7931","type":"invoice.paid","error":"database: no","tenant":"dead-letter"}');
INSERT INTO postern.events VALUES ('0663c34d-eb9a-b40a-ad2c-80c3af253e73', NULL, NULL, NULL, false, 'default', 'stream', 'postern.audit.entries', NULL, 'tenant:stream', NULL, NULL, '{"scope":"tenant:stream","first":1,"last":3}');
INSERT INTO postern.events VALUES ('0663c34d-f491-5f63-ad4b-0cfd39a3b73a', NULL, NULL, NULL, false, 'default', 'leased', 'invoice.paid', NULL, NULL, NULL, NULL, '{ "for":	"leased", "n": 1.50, "name": "Zoë" }');
INSERT INTO postern.events VALUES ('0663c34d-f5b0-2f77-b449-9cf456495678', NULL, NULL, NULL, false, 'default', 'claimed', 'invoice.paid', NULL, NULL, NULL, NULL, '{ "for":	"claimed", "n": 1.50, "name": "Zoë" }');
INSERT INTO postern.events VALUES ('0663c34d-f6db-25a7-8ee1-00a078da95b6', NULL, NULL, NULL, false, 'default', 'plain', 'invoice.paid', NULL, NULL, NULL, NULL, '{ "for":	"plain", "n": 1.50, "name": "Zoë" }');
INSERT INTO postern.events VALUES ('0663c34d-f6df-9245-a79d-0d4923664ff6', '9000-01-01 00:00:00+00', NULL, NULL, false, 'default', 'plain', 'invoice.paid', NULL, NULL, NULL, NULL, '{ "for":	"plain", "n": 1.50, "name": "Zoë" }');
INSERT INTO postern.events VALUES ('0663c34d-f6e2-727b-8c82-83ea0c2e84f6', NULL, NULL, NULL, false, 'default', 'old-master-key', 'invoice.paid', NULL, NULL, NULL, NULL, '{ "for":	"old-master-key", "n": 1.50, "name": "Zoë" }');

INSERT INTO postern.holds VALUES ('default/held', '2026-12-29 10:32:16.869381+00', '');

INSERT INTO postern.lanes VALUES (2611995491387846575, 0, 0, 0, 0, 0, 4, 'infinity', '-infinity', '-infinity', '-infinity', '-infinity', '-infinity', '-infinity', 0, 1, false, false, false, DEFAULT, 'default/old-master-key', '', '\x', NULL);
INSERT INTO postern.lanes VALUES (7558439673647736659, 0, 0, 3, 0, 0, 6, 'infinity', '2026-12-29 10:32:16.534142+00', '-infinity', '-infinity', '-infinity', '-infinity', '2026-12-29 10:32:16.558215+00', 0, 1, false, false, false, DEFAULT, 'default/plain', '', '\x', NULL);
INSERT INTO postern.lanes VALUES (2690977616114324155, 0, 0, 2, 0, 0, 4, 'infinity', '2026-12-29 10:32:16.655043+00', '-infinity', '2026-12-29 10:32:16.660734+00', '-infinity', '-infinity', '-infinity', 1, 1, false, true, false, DEFAULT, 'default/exhausted', 'HTTP 500', '\x1801', NULL);
INSERT INTO postern.lanes VALUES (4442069383561985336, 0, 0, 1, 0, 0, 4, 'infinity', '-infinity', '-infinity', '-infinity', '-infinity', '-infinity', '-infinity', 0, 1, false, true, true, DEFAULT, 'default/deleted', '', '\x', NULL);
INSERT INTO postern.lanes VALUES (5405256004932914786, 1, 1, 1, 0, 0, 4, 'infinity', '-infinity', '-infinity', '-infinity', '-infinity', '-infinity', '-infinity', 0, 1, false, true, false, DEFAULT, 'default/paused', '', '\x22020801220208024803510000000000005940', NULL);
INSERT INTO postern.lanes VALUES (5363626333535818372, 1, 1, 1, 0, 0, 4, '-infinity', '-infinity', '-infinity', '-infinity', '-infinity', '-infinity', '-infinity', 0, 1, false, false, false, DEFAULT, 'default/held', '', '\x', NULL);
INSERT INTO postern.lanes VALUES (6356568627971510259, 3, 0, 2, 0, 0, 4, 'infinity', '2026-12-29 10:32:16.955186+00', '-infinity', '2026-12-29 10:32:16.965721+00', '-infinity', '-infinity', '-infinity', 1, 1, false, false, false, DEFAULT, 'default/ordered', 'HTTP 503', '\x', NULL);
INSERT INTO postern.lanes VALUES (4829523176410700573, 1, 0, 2, 0, 0, 4, 'infinity', '2026-12-29 10:32:17.031105+00', '-infinity', '2026-12-29 10:32:17.04181+00', '2026-12-29 10:32:17.04181+00', '2026-12-29 10:32:18.04181+00', '-infinity', 1, 1, false, false, false, DEFAULT, 'default/breaker', 'HTTP 500', '\x30013a020801', NULL);
INSERT INTO postern.lanes VALUES (705466932582153829, 1, 0, 2, 0, 0, 4, 'infinity', '2026-12-29 10:32:17.08257+00', '-infinity', '2026-12-29 10:32:17.090777+00', '-infinity', '-infinity', '-infinity', 1, 1, true, false, false, DEFAULT, 'default/gone', 'HTTP 410', '\x', NULL);
INSERT INTO postern.lanes VALUES (3863674448834579493, 2, 1, 2, 1, 0, 10000, '2026-12-29 10:32:17.148585+00', '2026-12-29 10:32:17.148585+00', '-infinity', '-infinity', '-infinity', '-infinity', '-infinity', 0, 2, false, false, false, DEFAULT, 'default/pull', '', '\x', NULL);
INSERT INTO postern.lanes VALUES (7352294858294163501, 0, 0, 0, 0, 0, 4, 'infinity', '-infinity', '-infinity', '-infinity', '-infinity', '-infinity', '-infinity', 0, 1, false, false, false, DEFAULT, 'default/dead-letter', '', '\x', NULL);
INSERT INTO postern.lanes VALUES (2097275443307508631, 1, 0, 2, 0, 0, 4, 'infinity', '2026-12-29 10:32:17.343845+00', '-infinity', '2026-12-29 10:32:17.352017+00', '-infinity', '-infinity', '-infinity', 1, 3, false, false, false, DEFAULT, 'default/stream', 'HTTP 500', '\x', '00:00:00');
INSERT INTO postern.lanes VALUES (1701604545750031560, 1, 0, 2, 1, 46, 4, 'infinity', '2026-12-29 10:32:17.967475+00', '-infinity', '-infinity', '-infinity', '-infinity', '-infinity', 0, 1, false, false, false, DEFAULT, 'default/leased', '', '\x', NULL);
INSERT INTO postern.lanes VALUES (7105144301062629179, 0, 0, 0, 0, 0, 4, 'infinity', '-infinity', '-infinity', '-infinity', '-infinity', '-infinity', '-infinity', 0, 1, false, false, false, DEFAULT, 'default/claimed', '', '\x', NULL);

INSERT INTO postern.master_keys VALUES ('\x6d16a513', '2026-12-29 10:32:15.775409+00', false);
INSERT INTO postern.master_keys VALUES ('\xc89d03e8', '2026-12-29 10:32:16.234352+00', false);

INSERT INTO postern.migrations VALUES ('0001_events', '2026-12-29 10:32:15.554579+00');
INSERT INTO postern.migrations VALUES ('0002_emit', '2026-12-29 10:32:15.577928+00');
INSERT INTO postern.migrations VALUES ('0003_endpoints', '2026-12-29 10:32:15.583591+00');
INSERT INTO postern.migrations VALUES ('0004_deliveries', '2026-12-29 10:32:15.598327+00');
INSERT INTO postern.migrations VALUES ('0005_upkeep', '2026-12-29 10:32:15.608553+00');
INSERT INTO postern.migrations VALUES ('0006_master_keys', '2026-12-29 10:32:15.614098+00');
INSERT INTO postern.migrations VALUES ('0007_nonces', '2026-12-29 10:32:15.61689+00');
INSERT INTO postern.migrations VALUES ('0008_audit', '2026-12-29 10:32:15.620717+00');

INSERT INTO postern.nonces OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-29 10:32:16.431683+00', 'default/', 'receiver', 'used');

INSERT INTO postern.outbox OVERRIDING SYSTEM VALUE VALUES ('0663c34d-f5b0-2f77-b449-9cf456495678', 23, '2026-12-29 10:32:17.98384+00', NULL, '2026-12-29 10:32:17.98921+00', 3569549425151365626, 0, false, 'default/claimed', NULL, NULL);
INSERT INTO postern.outbox OVERRIDING SYSTEM VALUE VALUES ('0663c34d-f6db-25a7-8ee1-00a078da95b6', 24, '2026-12-29 10:32:18.060371+00', NULL, NULL, NULL, 0, false, 'default/plain', NULL, NULL);
INSERT INTO postern.outbox OVERRIDING SYSTEM VALUE VALUES ('0663c34d-f6df-9245-a79d-0d4923664ff6', 25, '9000-01-01 00:00:00+00', '9000-01-01 00:00:00+00', NULL, NULL, 0, false, 'default/plain', NULL, NULL);
INSERT INTO postern.outbox OVERRIDING SYSTEM VALUE VALUES ('0663c34d-f6e2-727b-8c82-83ea0c2e84f6', 26, '2026-12-29 10:32:18.06206+00', NULL, NULL, NULL, 0, false, 'default/old-master-key', NULL, NULL);

INSERT INTO postern.queue VALUES (5405256004932914786, 1, '0663c34d-e41f-0436-93fc-5086301c6a98', 0, '2026-12-29 10:32:16.847689+00', NULL, NULL, NULL, NULL, NULL, 'ready', 0, 0, 46, true, true, false, false, NULL);
INSERT INTO postern.queue VALUES (5363626333535818372, 1, '0663c34d-e4f4-8057-ac2a-fe454ca52705', 0, '2026-12-29 10:32:16.902979+00', NULL, NULL, NULL, '9000-01-01 00:00:00+00', NULL, 'ready', 0, 0, 44, false, false, true, false, NULL);
INSERT INTO postern.queue VALUES (6356568627971510259, 2, '0663c34d-e5b5-a1e9-b9d0-3a47d5686f31', 0, '2026-12-29 10:32:16.944844+00', NULL, NULL, NULL, NULL, 2, 'blocked', 0, 0, 8, false, false, false, false, '15:default/orderedorder-1');
INSERT INTO postern.queue VALUES (6356568627971510259, 3, '0663c34d-e5ba-6863-8ccc-938137e1788b', 0, '2026-12-29 10:32:16.944844+00', NULL, NULL, NULL, NULL, 3, 'blocked', 0, 0, 8, false, false, false, false, '15:default/orderedorder-1');
INSERT INTO postern.queue VALUES (6356568627971510259, 1, '0663c34d-e59f-1ea9-88dd-0a520416fabc', 2797038626330998168, '2026-12-29 10:32:16.944844+00', '2026-12-29 10:32:17.019224+00', NULL, NULL, NULL, 1, 'waiting', 1, 0, 8, false, false, false, false, '15:default/orderedorder-1');
INSERT INTO postern.queue VALUES (4829523176410700573, 1, '0663c34d-e6bc-2bad-903c-0e73980fae45', 7115623820539876402, '2026-12-29 10:32:17.02691+00', '2026-12-29 10:32:17.093685+00', NULL, NULL, NULL, NULL, 'waiting', 1, 0, 47, false, false, false, false, NULL);
INSERT INTO postern.queue VALUES (705466932582153829, 1, '0663c34d-e7c1-d920-9e56-d0568808c903', 1226332061039098334, '2026-12-29 10:32:17.076309+00', '2026-12-29 10:32:17.141271+00', NULL, NULL, NULL, NULL, 'waiting', 1, 0, 44, false, false, false, false, NULL);
INSERT INTO postern.queue VALUES (3863674448834579493, 2, '0663c34d-e883-c416-889e-480c21ee10d5', 0, '2026-12-29 10:32:17.12908+00', NULL, NULL, NULL, NULL, NULL, 'ready', 0, 0, 44, false, false, false, false, NULL);
INSERT INTO postern.queue VALUES (3863674448834579493, 1, '0663c34d-e87e-b6f5-a242-192f3376c207', 3742514643011482492, '2026-12-29 10:32:17.12908+00', NULL, '2026-12-29 10:32:17.148585+00', '2026-12-29 10:32:27.149882+00', NULL, NULL, 'leased', 0, 0, 44, false, false, false, false, NULL);
INSERT INTO postern.queue VALUES (2097275443307508631, 1, '0663c34d-eb9a-b40a-ad2c-80c3af253e73', 5590488505039001177, '2026-12-29 10:32:17.318458+00', '2026-12-29 10:32:17.402901+00', NULL, NULL, NULL, 4, 'waiting', 1, 0, 2050, false, false, false, true, '14:default/streamtenant:stream');
INSERT INTO postern.queue VALUES (1701604545750031560, 1, '0663c34d-f491-5f63-ad4b-0cfd39a3b73a', 657597286173780599, '2026-12-29 10:32:17.963052+00', NULL, '2026-12-29 10:32:17.967475+00', '2026-12-29 10:32:27.967475+00', NULL, NULL, 'leased', 0, 0, 46, false, false, false, false, NULL);

INSERT INTO postern.sequences VALUES (7558439673647736659, 2);
INSERT INTO postern.sequences VALUES (2690977616114324155, 1);
INSERT INTO postern.sequences VALUES (4442069383561985336, 1);
INSERT INTO postern.sequences VALUES (5405256004932914786, 1);
INSERT INTO postern.sequences VALUES (5363626333535818372, 1);
INSERT INTO postern.sequences VALUES (6356568627971510259, 3);
INSERT INTO postern.sequences VALUES (4829523176410700573, 1);
INSERT INTO postern.sequences VALUES (705466932582153829, 1);
INSERT INTO postern.sequences VALUES (3863674448834579493, 2);
INSERT INTO postern.sequences VALUES (2097275443307508631, 1);
INSERT INTO postern.sequences VALUES (1701604545750031560, 1);

INSERT INTO postern.sightings VALUES ('dispatcher', '2026-12-29 10:32:15.879102+00');
INSERT INTO postern.sightings VALUES ('relay', '2026-12-29 10:32:15.954918+00');
INSERT INTO postern.sightings VALUES ('sender', '2026-12-29 10:32:16.01057+00');
INSERT INTO postern.sightings VALUES ('sweeper', '2026-12-29 10:32:16.106968+00');
INSERT INTO postern.sightings VALUES ('admin', '2026-12-29 10:32:16.237766+00');

INSERT INTO postern.traffic VALUES ('2026-12-29 10:32:00+00', 'default', -1, 5);
INSERT INTO postern.traffic VALUES ('2026-12-29 10:32:00+00', 'default', 22, 2);

INSERT INTO postern.usage VALUES ('2026-12-29', 'default/plain', 'invoice.paid', 1, 1);
INSERT INTO postern.usage VALUES ('2026-12-29', 'default/plain', 'signin.code', 1, 1);
INSERT INTO postern.usage VALUES ('2026-12-29', 'default/exhausted', 'invoice.paid', 1, 1);
INSERT INTO postern.usage VALUES ('2026-12-29', 'default/', 'postern.delivery.exhausted', 1, 0);
INSERT INTO postern.usage VALUES ('2026-12-29', 'default/deleted', 'invoice.paid', 1, 1);
INSERT INTO postern.usage VALUES ('2026-12-29', 'default/paused', 'invoice.paid', 2, 1);
INSERT INTO postern.usage VALUES ('2026-12-29', 'staging/', 'invoice.paid', 1, 0);
INSERT INTO postern.usage VALUES ('2026-12-29', 'default/held', 'invoice.paid', 1, 1);
INSERT INTO postern.usage VALUES ('2026-12-29', 'default/ordered', 'invoice.paid', 3, 3);
INSERT INTO postern.usage VALUES ('2026-12-29', 'default/breaker', 'invoice.paid', 1, 1);
INSERT INTO postern.usage VALUES ('2026-12-29', 'default/', 'postern.endpoint.breaker_opened', 1, 0);
INSERT INTO postern.usage VALUES ('2026-12-29', 'default/gone', 'invoice.paid', 1, 1);
INSERT INTO postern.usage VALUES ('2026-12-29', 'default/', 'postern.endpoint.gone', 1, 0);
INSERT INTO postern.usage VALUES ('2026-12-29', 'default/pull', 'invoice.paid', 2, 2);
INSERT INTO postern.usage VALUES ('2026-12-29', 'default/', 'postern.event.dead_lettered', 1, 0);
INSERT INTO postern.usage VALUES ('2026-12-29', 'default/leased', 'invoice.paid', 1, 1);

SELECT pg_catalog.setval('postern.nonces_number_seq', 1, true);

SELECT pg_catalog.setval('postern.outbox_position_seq', 26, true);

SELECT pg_catalog.setval('postern.queue_places', 4, true);

ALTER TABLE ONLY postern.api_keys
    ADD CONSTRAINT api_keys_hash_key UNIQUE (hash);

ALTER TABLE ONLY postern.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);

ALTER TABLE ONLY postern.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (endpoint_id, sequence, number);

ALTER TABLE ONLY postern.audit_chains
    ADD CONSTRAINT audit_chains_pkey PRIMARY KEY (environment, scope);

ALTER TABLE ONLY postern.audit_checkpoints
    ADD CONSTRAINT audit_checkpoints_pkey PRIMARY KEY (environment, scope, sequence, signed_at);

ALTER TABLE ONLY postern.audit_cursors
    ADD CONSTRAINT audit_cursors_pkey PRIMARY KEY (endpoint_id, scope);

ALTER TABLE ONLY postern.audit_faults
    ADD CONSTRAINT audit_faults_pkey PRIMARY KEY (environment, scope);

ALTER TABLE ONLY postern.audit_logs
    ADD CONSTRAINT audit_logs_pkey PRIMARY KEY (environment, scope, sequence);

ALTER TABLE ONLY postern.audit_subjects
    ADD CONSTRAINT audit_subjects_pkey PRIMARY KEY (id);

ALTER TABLE ONLY postern.catalogs
    ADD CONSTRAINT catalogs_pkey PRIMARY KEY (environment);

ALTER TABLE ONLY postern.chores
    ADD CONSTRAINT chores_pkey PRIMARY KEY (name);

ALTER TABLE ONLY postern.dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (environment, event_id);

ALTER TABLE ONLY postern.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (endpoint_id, sequence);

ALTER TABLE ONLY postern.endpoints
    ADD CONSTRAINT endpoints_pkey PRIMARY KEY (id);

ALTER TABLE ONLY postern.event_types
    ADD CONSTRAINT event_types_pkey PRIMARY KEY (environment, name);

ALTER TABLE ONLY postern.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);

ALTER TABLE ONLY postern.holds
    ADD CONSTRAINT holds_pkey PRIMARY KEY (scope);

ALTER TABLE ONLY postern.lanes
    ADD CONSTRAINT lanes_pkey PRIMARY KEY (endpoint_id);

ALTER TABLE ONLY postern.master_keys
    ADD CONSTRAINT master_keys_pkey PRIMARY KEY (id);

ALTER TABLE ONLY postern.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (name);

ALTER TABLE ONLY postern.nonces
    ADD CONSTRAINT nonces_pkey PRIMARY KEY (tenant_key, scope, nonce);

ALTER TABLE ONLY postern.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (event_id);

ALTER TABLE ONLY postern.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (stage, endpoint_id, sequence);

ALTER TABLE ONLY postern.sequences
    ADD CONSTRAINT sequences_pkey PRIMARY KEY (endpoint_id);

ALTER TABLE ONLY postern.sightings
    ADD CONSTRAINT sightings_pkey PRIMARY KEY (service);

ALTER TABLE ONLY postern.traffic
    ADD CONSTRAINT traffic_pkey PRIMARY KEY (minute, environment, band);

ALTER TABLE ONLY postern.usage
    ADD CONSTRAINT usage_pkey PRIMARY KEY (day, tenant_key, type);

CREATE INDEX api_keys_listed ON postern.api_keys USING btree (environment, portal, created_at, id) WHERE (environment IS NOT NULL);

CREATE INDEX audit_logs_by_actor ON postern.audit_logs USING btree (actor, environment, recorded_at, sequence, scope) WHERE (actor IS NOT NULL);

CREATE INDEX audit_logs_by_scope ON postern.audit_logs USING btree (scope, environment, recorded_at, sequence) WHERE (recorded_at IS NOT NULL);

CREATE INDEX audit_logs_by_target ON postern.audit_logs USING btree (target, environment, recorded_at, sequence, scope) WHERE (target <> ''::text);

CREATE INDEX audit_logs_by_time ON postern.audit_logs USING btree (environment, recorded_at, sequence, scope) WHERE (recorded_at IS NOT NULL);

CREATE UNIQUE INDEX audit_logs_idempotency_key ON postern.audit_logs USING btree (idempotency_key, environment, scope) WHERE (idempotency_key <> ''::text);

CREATE INDEX audit_subjects_by_master_key ON postern.audit_subjects USING btree (substr(secrets, 2, 4), id) WHERE (substr(secrets, 2, 4) IS NOT NULL);

CREATE INDEX audit_subjects_by_name ON postern.audit_subjects USING btree (subject, environment) WHERE (subject IS NOT NULL);

CREATE INDEX deliveries_exhausted ON postern.deliveries USING btree (endpoint_id, sequence) WHERE (exhausted_reason IS NOT NULL);

CREATE INDEX deliveries_exhausted_by_event ON postern.deliveries USING btree (event_id, endpoint_id) WHERE (exhausted_reason IS NOT NULL);

CREATE UNIQUE INDEX deliveries_of_event ON postern.deliveries USING btree (event_id, endpoint_id) WHERE (event_id IS NOT NULL);

CREATE INDEX endpoints_audit_streams ON postern.endpoints USING btree (kind, id) WHERE ((kind = 3) AND (deleted_at IS NULL));

CREATE INDEX endpoints_by_master_key ON postern.endpoints USING btree (substr(secrets, 2, 4), id) WHERE ((substr(secrets, 2, 4) IS NOT NULL) AND (deleted_at IS NULL));

CREATE INDEX endpoints_ever_of_tenant ON postern.endpoints USING btree (tenant_key, id) WHERE (tenant_key IS NOT NULL);

CREATE UNIQUE INDEX endpoints_external_id ON postern.endpoints USING btree (external_id, tenant_key) WHERE ((external_id IS NOT NULL) AND (deleted_at IS NULL));

CREATE INDEX endpoints_listed ON postern.endpoints USING btree (environment, created_at, id) WHERE (environment IS NOT NULL);

CREATE INDEX endpoints_of_tenant ON postern.endpoints USING btree (tenant_key, created_at, id) WHERE ((tenant_key IS NOT NULL) AND (deleted_at IS NULL));

CREATE UNIQUE INDEX events_idempotency_key ON postern.events USING btree (environment, tenant, idempotency_key) WHERE (idempotency_key IS NOT NULL);

CREATE INDEX events_of_tenant ON postern.events USING btree (tenant, environment, id) WHERE (tenant IS NOT NULL);

CREATE INDEX lanes_runnable ON postern.lanes USING btree (tenant_key, run_at) WHERE ((run_at < 'infinity'::timestamp with time zone) AND (kind <> 2));

CREATE INDEX lanes_troubled ON postern.lanes USING btree (deleted) WHERE troubled;

CREATE INDEX nonces_by_age ON postern.nonces USING btree (number) WHERE (number IS NOT NULL);

CREATE INDEX outbox_due ON postern.outbox USING btree (due_at) WHERE (due_at IS NOT NULL);

CREATE INDEX outbox_ordered ON postern.outbox USING btree (tenant_key, ordering_key, "position") WHERE (ordering_key IS NOT NULL);

CREATE INDEX outbox_ready ON postern.outbox USING btree (tenant_key, "position") WHERE ((due_at IS NULL) AND (NOT parked));

CREATE INDEX queue_due ON postern.queue USING btree (due_at) WHERE (due_at IS NOT NULL);

CREATE INDEX queue_expiring ON postern.queue USING btree (expires_at) WHERE (expires_at IS NOT NULL);

CREATE INDEX queue_lines ON postern.queue USING btree (endpoint_id, line, place) WHERE (line IS NOT NULL);

ALTER TABLE ONLY postern.audit_cursors
    ADD CONSTRAINT audit_cursors_endpoint_id_fkey FOREIGN KEY (endpoint_id) REFERENCES postern.endpoints(id) ON DELETE CASCADE;

ALTER TABLE ONLY postern.event_types
    ADD CONSTRAINT event_types_environment_fkey FOREIGN KEY (environment) REFERENCES postern.catalogs(environment);

GRANT USAGE ON SCHEMA postern TO PUBLIC;

REVOKE ALL ON FUNCTION postern.accept_nonce(scope text, nonce text, environment text) FROM PUBLIC;

REVOKE ALL ON FUNCTION postern.emit(type text, payload text, tenant text, idempotency_key text, ordering_key text, deliver_at timestamp with time zone, expires_at timestamp with time zone, redact text[], traceparent text, environment text) FROM PUBLIC;

REVOKE ALL ON FUNCTION postern.emit(type text, payload json, tenant text, idempotency_key text, ordering_key text, deliver_at timestamp with time zone, expires_at timestamp with time zone, redact text[], traceparent text, environment text) FROM PUBLIC;

REVOKE ALL ON FUNCTION postern.emit(type text, payload jsonb, tenant text, idempotency_key text, ordering_key text, deliver_at timestamp with time zone, expires_at timestamp with time zone, redact text[], traceparent text, environment text) FROM PUBLIC;

REVOKE ALL ON FUNCTION postern.json_deeper_than(document text, levels integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION postern.new_event_id() FROM PUBLIC;

REVOKE ALL ON FUNCTION postern.nonce_owner(scope text, nonce text, environment text) FROM PUBLIC;

REVOKE ALL ON FUNCTION postern.nonce_seen(scope text, nonce text, environment text) FROM PUBLIC;

REVOKE ALL ON FUNCTION postern.redact_fault(pointers text[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION postern.repeated_event(environment text, tenant text, idempotency_key text, type text, payload text) FROM PUBLIC;
