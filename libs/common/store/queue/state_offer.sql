-- Those of some endpoints that senders serve, tenant by tenant. It leaves out tenants that are held or
-- have a rate limit, and locks nothing.
-- returns: tenant_key text, id bigint, url text, internal boolean, customer_types_only boolean,
--   audit_format smallint, wire_profile bytea, secrets bytea, options bytea, moved_at timestamptz
SELECT state.tenant_key, wanted.id, endpoint.*, state.moved_at
FROM unnest(@endpoint_ids::bigint[]) AS wanted(id),
  LATERAL (SELECT tenant_key, kind, moved_at FROM lanes WHERE {{queue/latest_of: wanted.id}}) state,
  LATERAL ({{queue/recipient_of: wanted.id}}) endpoint
WHERE {{queue/is_for_senders}} AND NOT {{holds/is_held: state.tenant_key}}
  AND {{tenants/rate_clock: state.tenant_key}} IS NULL
ORDER BY state.tenant_key
