-- returns: event_id uuid
WITH dead AS (
  DELETE FROM outbox WHERE event_id = @event_id::uuid AND claim_token = @token::bigint
  RETURNING event_id, tenant_key, attempts
)
INSERT INTO dead_letters (environment, event_id, attempts, last_error)
SELECT split_part(tenant_key, '/', 1), event_id, attempts + 1, @error::text FROM dead
RETURNING event_id
