-- The environment is tested afterwards, or the planner might read all of that environment's keys.
-- returns: id bigint
UPDATE api_keys SET revoked_at = now()
WHERE revoked_at IS NULL AND id = ANY (ARRAY(
  SELECT id FROM (SELECT id, environment FROM api_keys WHERE tenant = @tenant::text AND revoked_at IS NULL
                  OFFSET 0) live
  WHERE environment = @environment::text))
RETURNING id
