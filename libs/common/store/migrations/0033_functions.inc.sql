-- What a host calls, in Postern's own database or in a source. `store` names the fragment that ends emit().
-- Its body is included twice, because one more function call would slow every host's transaction.
-- takes: store
{{migrations/0033_helpers}}

CREATE OR REPLACE FUNCTION emit(
  type text, payload text, tenant text DEFAULT NULL, idempotency_key text DEFAULT NULL,
  ordering_key text DEFAULT NULL, deliver_at timestamptz DEFAULT NULL,
  expires_at timestamptz DEFAULT NULL, redact text[] DEFAULT NULL, traceparent text DEFAULT NULL,
  environment text DEFAULT NULL
) RETURNS text LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
  new_channels text[];
  {{migrations/0033_checks}}
  {{{{store}}}}
END $$;

-- So that calls without channels do not become ambiguous, they are required here, and every other position
-- keeps its type, which puts ordering_key last.
CREATE OR REPLACE FUNCTION emit(
  type text, payload text, channels text[], tenant text DEFAULT NULL, idempotency_key text DEFAULT NULL,
  deliver_at timestamptz DEFAULT NULL, expires_at timestamptz DEFAULT NULL, redact text[] DEFAULT NULL,
  traceparent text DEFAULT NULL, environment text DEFAULT NULL, ordering_key text DEFAULT NULL
) RETURNS text LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
  new_channels text[] := nullif(ARRAY(SELECT unnest(emit.channels)), '{}');
  {{migrations/0033_checks}}
  {{{{store}}}}
END $$;

{{migrations/0033_overloads: json}}

{{migrations/0033_overloads: jsonb}}

{{migrations/0033_emit_each}}

{{migrations/0033_emit_change}}
