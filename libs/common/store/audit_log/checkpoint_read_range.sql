-- The checkpoints from the sequence @first to before @beyond, and the first one after those.
-- returns: version smallint, sequence bigint, hash bytea, signed_at timestamptz, key_id text,
--   signature bytea
(SELECT version, sequence, hash, signed_at, key_id, signature FROM audit_checkpoints
 WHERE environment = @environment::text AND scope = @scope::text AND sequence >= @first::bigint
   AND sequence < @beyond::bigint)
UNION ALL
(SELECT version, sequence, hash, signed_at, key_id, signature FROM audit_checkpoints
 WHERE environment = @environment AND scope = @scope AND sequence >= @beyond ORDER BY sequence LIMIT 1)
ORDER BY sequence, signed_at
