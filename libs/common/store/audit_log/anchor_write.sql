INSERT INTO audit_anchors (environment, scope, version, sequence, hash, signed_at, key_id, signature)
VALUES (@environment::text, @scope::text, @version::bigint, @sequence::bigint, @hash::bytea,
        @signed_at::timestamptz, @key_id::text, @signature::bytea)
ON CONFLICT (environment, scope) DO UPDATE SET
  version = excluded.version, sequence = excluded.sequence, hash = excluded.hash,
  signed_at = excluded.signed_at, key_id = excluded.key_id, signature = excluded.signature
