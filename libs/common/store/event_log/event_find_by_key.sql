-- returns: id uuid
SELECT id FROM repeated_event(@environment::text, @tenant::text, @idempotency_key::text, '', '')
