-- returns: token bigint
UPDATE answers SET applied = true WHERE identity = @identity::bytea AND token = @token::bigint RETURNING token
