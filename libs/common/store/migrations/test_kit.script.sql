-- The view reads through a function, so that whoever is granted every function, as hosts are, can use it.
CREATE OR REPLACE FUNCTION emitted_events() RETURNS TABLE (
  id text, environment text, tenant text, type text, payload text, channels text[], idempotency_key text,
  ordering_key text, deliver_at timestamptz, expires_at timestamptz, redact text[], traceparent text)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path FROM CURRENT AS $$
  SELECT 'evt_' || replace(e.id::text, '-', ''), environment, tenant, type, payload, channels, idempotency_key,
         ordering_key, deliver_at, expires_at, redact, traceparent
  FROM events e WHERE NOT starts_with(type, 'postern.') ORDER BY e.id
$$;

CREATE OR REPLACE VIEW emitted AS SELECT * FROM emitted_events();
GRANT SELECT ON emitted TO PUBLIC;

CREATE OR REPLACE FUNCTION reset() RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path FROM CURRENT AS $$
  DELETE FROM outbox;
  DELETE FROM dead_letters;
  DELETE FROM events;
$$;

REVOKE ALL ON FUNCTION emitted_events, reset FROM PUBLIC;
