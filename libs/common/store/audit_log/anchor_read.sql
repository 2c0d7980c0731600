-- returns: version smallint, sequence bigint, hash bytea, signed_at timestamptz, key_id text,
--   signature bytea
SELECT version, sequence, hash, signed_at, key_id, signature FROM audit_anchors
WHERE environment = @environment::text AND scope = @scope::text
