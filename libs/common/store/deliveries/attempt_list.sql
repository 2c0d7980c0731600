-- A delivery's attempts with numbers after @after and up to @last. The last success is in the
-- delivery's own row.
-- returns: number integer, started_at timestamptz, duration_ms integer, status_code smallint,
--   response bytea, response_headers bytea, error text, refused boolean
SELECT number, started_at, duration_ms, status_code, response, response_headers, error, refused FROM attempts
WHERE endpoint_id = @endpoint_id::bigint AND sequence = @sequence::bigint AND number > @after::bigint
  AND number <= @last::bigint
UNION ALL
SELECT attempts, started_at, duration_ms, status_code, response, response_headers, '', false FROM deliveries
WHERE endpoint_id = @endpoint_id AND sequence = @sequence AND started_at IS NOT NULL AND attempts = @last
ORDER BY number
