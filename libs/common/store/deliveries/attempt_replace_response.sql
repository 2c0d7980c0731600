WITH earlier AS (
  UPDATE attempts SET response = @response::bytea, response_headers = NULL
  WHERE endpoint_id = @endpoint_id::bigint AND sequence = @sequence::bigint AND number = @number::bigint
)
UPDATE deliveries SET response = @response, response_headers = NULL
WHERE ctid = (SELECT ctid FROM deliveries WHERE endpoint_id = @endpoint_id AND sequence = @sequence)
  AND started_at IS NOT NULL AND attempts = @number
