DELETE FROM answers WHERE identity = @identity::bytea AND token = @token::bigint AND NOT applied
