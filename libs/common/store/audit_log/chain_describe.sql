-- Always returns one row, in which what the chain lacks is NULL.
-- returns: last_sequence bigint, last_hash bytea, fault bytea, version smallint, sequence bigint,
--   hash bytea, signed_at timestamptz?, key_id text, signature bytea
SELECT last.sequence AS last_sequence, last.hash AS last_hash, fault, checkpoint.*
FROM (SELECT) one
  LEFT JOIN (SELECT sequence, hash FROM audit_logs WHERE environment = @environment::text AND scope = @scope::text
             ORDER BY sequence DESC LIMIT 1) last ON true
  LEFT JOIN audit_faults ON environment = @environment AND scope = @scope
  LEFT JOIN (SELECT version, sequence, hash, signed_at, key_id, signature FROM audit_checkpoints
             WHERE environment = @environment AND scope = @scope
             ORDER BY sequence DESC, signed_at DESC LIMIT 1) checkpoint ON true
