UPDATE lanes SET
  paused = u.paused, deleted = u.deleted, owed = u.owed, ready = u.ready, in_flight = u.in_flight,
  head = u.head, allowance = u.allowance, rate_clock = u.rate_clock, held_until = u.held_until,
  run_at = u.run_at, consecutive_failures = u.consecutive_failures, failing_since = u.failing_since,
  circuit_opened_at = u.circuit_opened_at, circuit_closes_at = u.circuit_closes_at,
  last_success_at = u.last_success_at, last_error = u.last_error, gone = u.gone,
  bytes_in_flight = u.bytes_in_flight, moved_at = u.moved_at
FROM unnest(@states) AS u(
    id bigint, paused boolean, deleted boolean, owed bigint, ready bigint, in_flight bigint,
    head bigint, allowance bigint, rate_clock timestamptz, held_until timestamptz, run_at timestamptz,
    consecutive_failures bigint, failing_since timestamptz, circuit_opened_at timestamptz,
    circuit_closes_at timestamptz, last_success_at timestamptz, last_error text, gone boolean,
    bytes_in_flight bigint, moved_at timestamptz),
  LATERAL (SELECT ctid FROM lanes WHERE {{queue/latest_of: u.id}}) found
WHERE lanes.ctid = found.ctid
