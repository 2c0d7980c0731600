CREATE TABLE source_outbox (
  position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  event_id text NOT NULL,
  type text NOT NULL,
  payload text NOT NULL,
  tenant text,
  idempotency_key text,
  ordering_key text,
  deliver_at timestamptz,
  expires_at timestamptz,
  redact text[],
  channels text[],
  traceparent text,
  environment text
) WITH (vacuum_truncate = off, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

{{migrations/0033_functions: dialects/store}}

DO $$ BEGIN
  EXECUTE format('GRANT USAGE ON SCHEMA %I TO PUBLIC', current_schema());
END $$;
REVOKE ALL ON FUNCTION new_event_id, json_deeper_than, redact_fault, trace_context, emit_change FROM PUBLIC;
DO $$
DECLARE
  overload regprocedure;
BEGIN
  FOR overload IN SELECT oid FROM pg_proc WHERE proname = 'emit' AND pronamespace = quote_ident(current_schema())::regnamespace
  LOOP
    EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', overload);
  END LOOP;
END $$;
