-- returns: held boolean
UPDATE sources SET receipts = @receipts::bytea, held_until = now() + @lease::interval, listed = true
WHERE name = @name::text AND token = @token::bigint
RETURNING true AS held
