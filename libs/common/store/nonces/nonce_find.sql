-- returns: nonce text
SELECT nonce FROM nonces WHERE tenant_key = @tenant_key::text AND scope = @scope::text AND nonce = @nonce::text
