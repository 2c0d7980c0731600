-- returns: token bigint
DELETE FROM answers
WHERE ctid = ANY (ARRAY(SELECT ctid FROM answers WHERE tenant_key = @tenant_key::text LIMIT @limit::bigint))
RETURNING token
