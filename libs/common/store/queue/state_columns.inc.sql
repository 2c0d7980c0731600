-- The columns of an endpoint's state that ToState reads.
endpoint_id, tenant_key, kind, policy, paused, deleted, owed, ready, in_flight, bytes_in_flight, head,
allowance, rate_clock, held_until, consecutive_failures, failing_since, circuit_opened_at,
circuit_closes_at, last_success_at, last_error, gone, moved_at, critical
