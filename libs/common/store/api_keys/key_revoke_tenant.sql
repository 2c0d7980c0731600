-- returns: id bigint
UPDATE api_keys SET revoked_at = now()
WHERE environment = @environment::text AND tenant = @tenant::text AND revoked_at IS NULL
RETURNING id
