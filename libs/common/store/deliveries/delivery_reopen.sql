-- A success moves to the attempts, since the row has room for only one.
WITH settled AS (
  SELECT d.* FROM unnest(@deliveries) AS wanted(endpoint_id bigint, sequence bigint),
    LATERAL (SELECT ctid AS row_id, * FROM deliveries
             WHERE endpoint_id = wanted.endpoint_id AND sequence = wanted.sequence LIMIT 1) d
), kept AS (
  INSERT INTO attempts (endpoint_id, sequence, number, started_at, duration_ms, status_code, response,
                        response_headers, error)
  SELECT endpoint_id, sequence, attempts, started_at, duration_ms, status_code, response, response_headers, ''
  FROM settled WHERE started_at IS NOT NULL
)
UPDATE deliveries SET settled_at = NULL, attempts = NULL, exhausted_reason = NULL, started_at = NULL,
                      duration_ms = NULL, status_code = NULL, response = NULL, response_headers = NULL
WHERE ctid = ANY (ARRAY(SELECT row_id FROM settled))
