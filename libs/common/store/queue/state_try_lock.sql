-- returns: endpoint_id bigint, tenant_key text, kind smallint, policy bytea, paused boolean,
--   deleted boolean, owed bigint, ready bigint, in_flight integer, bytes_in_flight integer,
--   head bigint, allowance integer, rate_clock timestamptz, held_until timestamptz,
--   consecutive_failures integer, failing_since timestamptz, circuit_opened_at timestamptz,
--   circuit_closes_at timestamptz, last_success_at timestamptz, last_error text, gone boolean,
--   moved_at timestamptz, critical boolean
SELECT state.*
FROM unnest(@endpoint_ids::bigint[]) AS wanted(id),
  LATERAL (SELECT {{queue/state_columns}} FROM lanes WHERE {{queue/latest_of: wanted.id}}
           FOR UPDATE SKIP LOCKED) state
