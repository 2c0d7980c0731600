INSERT INTO attempts (endpoint_id, sequence, number, started_at, duration_ms, status_code, response,
                      response_headers, error, refused)
SELECT endpoint_id, sequence, number, started_at, least(duration_ms, 2147483647), status_code, response,
  nullif(response_headers, ''), error, refused
FROM unnest(@attempts) AS u(
    endpoint_id bigint, sequence bigint, number bigint, started_at timestamptz, duration_ms bigint,
    status_code bigint, response bytea, response_headers bytea, error text, refused boolean)
