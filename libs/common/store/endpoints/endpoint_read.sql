-- joins: lanes
-- returns: audit_format smallint, url text, description text, external_id text, imported_id text,
--   types text[],
--   labels text[], status text, ordered boolean, internal boolean, customer_types_only boolean,
--   created_at timestamptz, updated_at timestamptz, filters bytea, wire_profile bytea,
--   secrets bytea, options bytea, features text[], channels text[], tenant_rate_clock timestamptz?,
--   hold_scope text, held_at timestamptz?, endpoint_id bigint, tenant_key text,
--   kind smallint, policy bytea, paused boolean, deleted boolean, owed bigint, ready bigint,
--   in_flight integer, bytes_in_flight integer, head bigint, allowance integer,
--   rate_clock timestamptz, held_until timestamptz, consecutive_failures integer,
--   failing_since timestamptz, circuit_opened_at timestamptz, circuit_closes_at timestamptz,
--   last_success_at timestamptz, last_error text, gone boolean,
--   moved_at timestamptz, critical boolean, certificate_expires_at timestamptz?
SELECT audit_format, url, description, external_id, imported_id, {{endpoints/types}} AS types, labels,
       status, ordered, internal,
       customer_types_only, created_at, updated_at, filters, wire_profile, secrets, options, features,
       channels, {{tenants/rate_clock: endpoints.tenant_key}} AS tenant_rate_clock,
       hold.scope AS hold_scope, hold.held_at, state.*, certificate_expires_at
FROM endpoints
  CROSS JOIN (SELECT {{queue/state_columns}} FROM lanes WHERE endpoint_id = @id::bigint) state
  LEFT JOIN LATERAL ({{holds/widest: endpoints.tenant_key}}) hold ON true
WHERE id = @id
