-- Entries that hosts have written, until admin chains them. The right to insert here is the right to
-- append, so nothing in a row is trusted.
CREATE TABLE audit_outbox (
  number bigint GENERATED ALWAYS AS IDENTITY,
  written_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  occurred_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  environment text COLLATE "C" DEFAULT 'default',
  scope text COLLATE "C" DEFAULT 'environment',
  action text NOT NULL,
  actor text NOT NULL,
  target text NOT NULL DEFAULT '',
  idempotency_key text NOT NULL DEFAULT '',
  actor_label text NOT NULL DEFAULT '',
  target_label text NOT NULL DEFAULT '',
  ip text NOT NULL DEFAULT '',
  context text NOT NULL DEFAULT '',
  PRIMARY KEY (environment, scope, number),
  -- These ensure that admin can find and read every row.
  CONSTRAINT audit_outbox_has_environment CHECK (environment <> ''),
  CONSTRAINT audit_outbox_is_small CHECK (
    octet_length(environment || scope || action || actor || target || idempotency_key || actor_label
                 || target_label || ip || context) <= 32768),
  CONSTRAINT audit_outbox_times_are_in_range CHECK (
    least(written_at, occurred_at) >= '1970-01-01Z' AND greatest(written_at, occurred_at) < '10000-01-01Z')
) WITH (vacuum_truncate = off, autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_delay = 0);

-- It runs as its caller, because hosts that emit are granted every function. Its rules are those of
-- libs/common/domain/audit/entry.cc. The context may be text, json or jsonb.
CREATE FUNCTION audit(
  action text, actor text, target text DEFAULT NULL, scope text DEFAULT NULL,
  context anycompatible DEFAULT NULL::text, actor_label text DEFAULT NULL, target_label text DEFAULT NULL,
  ip text DEFAULT NULL, idempotency_key text DEFAULT NULL, occurred_at timestamptz DEFAULT NULL,
  environment text DEFAULT NULL
) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
  document text COLLATE "C" := coalesce(context::text, '');
  checked json;
  -- The arguments take on the caller's collation, which may not allow matching.
  fault text := CASE
    WHEN scope COLLATE "C" = 'platform' THEN 'scope: only a key with OPERATE_INSTALLATION appends to platform'
    WHEN scope COLLATE "C" !~ '^(environment$|tenant:.)' OR octet_length(scope) > 262
      THEN 'scope: must be environment, or tenant: and a tenant''s id of up to 255 bytes'
    WHEN coalesce(octet_length(actor), 0) NOT BETWEEN 1 AND 255 THEN 'actor: must be 1 to 255 bytes'
    WHEN coalesce(octet_length(action), 0) NOT BETWEEN 1 AND 255 OR action COLLATE "C" ~ '[^A-Za-z0-9_.:/-]'
      THEN 'action: must be 1 to 255 of A-Za-z0-9_.:/-'
    WHEN starts_with(action COLLATE "C", 'postern.') THEN 'action: actions that begin postern. are reserved'
    WHEN coalesce(octet_length(target), 0) = 0 AND octet_length(target_label) > 0
      THEN 'target_label: needs a target, by which it can be erased'
    WHEN occurred_at < '1970-01-01Z' OR occurred_at >= '10000-01-01Z'
      THEN 'occurred_at: must be in the years 1970 to 9999'
    WHEN octet_length(idempotency_key) > 255 THEN 'idempotency_key: is longer than 255 bytes'
    WHEN octet_length(target) > 255 THEN 'target: is longer than 255 bytes'
    WHEN octet_length(actor_label) > 1024 THEN 'actor_label: is longer than 1024 bytes'
    WHEN octet_length(target_label) > 1024 THEN 'target_label: is longer than 1024 bytes'
    WHEN octet_length(ip) > 255 THEN 'ip: is longer than 255 bytes'
    WHEN octet_length(document) > 16384 THEN 'context: is longer than 16384 bytes'
    WHEN octet_length(environment) NOT BETWEEN 1 AND 63 OR environment COLLATE "C" ~ '[^A-Za-z0-9_.-]'
      THEN 'environment: must be 1 to 63 of A-Za-z0-9_.-'
  END;
BEGIN
  IF fault IS NULL AND document <> '' THEN
    -- The block writes nothing, so it costs the host no subtransaction id.
    BEGIN
      checked := document::json;
      IF json_deeper_than(document, 128) THEN
        RAISE statement_too_complex;
      END IF;
    EXCEPTION
      WHEN data_exception THEN fault := 'context: is not valid JSON';
      WHEN statement_too_complex THEN fault := 'context: is nested deeper than 128 levels';
    END;
  END IF;
  IF fault IS NOT NULL THEN
    RAISE invalid_parameter_value USING MESSAGE = fault;
  END IF;

  INSERT INTO audit_outbox (occurred_at, environment, scope, action, actor, target, idempotency_key,
                            actor_label, target_label, ip, context)
  VALUES (coalesce(occurred_at, clock_timestamp()), coalesce(environment, 'default'),
          coalesce(scope, 'environment'), action, actor, coalesce(target, ''), coalesce(idempotency_key, ''),
          coalesce(actor_label, ''), coalesce(target_label, ''), coalesce(ip, ''), document);
END $$;
REVOKE ALL ON FUNCTION audit FROM PUBLIC;
