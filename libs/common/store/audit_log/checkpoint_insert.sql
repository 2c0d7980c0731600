INSERT INTO audit_checkpoints (environment, scope, version, sequence, hash, signed_at, key_id, signature)
VALUES (@environment::text, @scope::text, @version::bigint, @sequence::bigint, @hash::bytea,
        @signed_at::timestamptz, @key_id::text, @signature::bytea)
-- Two runs can sign one head in the same microsecond.
ON CONFLICT DO NOTHING
