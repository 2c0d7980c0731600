-- returns: sequence bigint, hash bytea
SELECT sequence, hash FROM audit_chains WHERE environment = @environment::text AND scope = @scope::text
