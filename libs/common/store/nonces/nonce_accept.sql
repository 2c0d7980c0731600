-- returns: nonce text
INSERT INTO nonces (tenant_key, scope, nonce) VALUES (@tenant_key::text, @scope::text, @nonce::text)
ON CONFLICT DO NOTHING RETURNING nonce
