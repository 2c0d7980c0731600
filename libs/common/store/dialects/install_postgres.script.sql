CREATE TABLE IF NOT EXISTS source_outbox (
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

CREATE OR REPLACE FUNCTION emit_many(events json) RETURNS text[] RETURN emit_each(events);
{{migrations/0033_many_overloads}}

DO $$
DECLARE
  added regprocedure;
BEGIN
  EXECUTE format('GRANT USAGE ON SCHEMA %I TO PUBLIC', current_schema());
  FOR added IN
    SELECT oid FROM pg_proc WHERE pronamespace = quote_ident(current_schema())::regnamespace AND proname IN (
      'emit', 'emit_many', 'emit_each', 'emit_change', 'new_event_id', 'json_deeper_than', 'redact_fault', 'trace_context')
  LOOP
    EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', added);
  END LOOP;
END $$;
