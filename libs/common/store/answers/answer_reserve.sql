-- Takes a key that is new, has outlived @lifetime, or whose call has done nothing for @lapse.
-- returns: token bigint
INSERT INTO answers (identity, request, token) VALUES (@identity::bytea, @request::bytea, @token::bigint)
ON CONFLICT (identity) DO UPDATE
SET number = DEFAULT, began_at = now(), request = excluded.request, token = excluded.token, applied = false,
    tenant_key = NULL, answer = NULL
WHERE answers.began_at < now() - CASE WHEN answers.applied THEN @lifetime::interval ELSE @lapse::interval END
RETURNING token
