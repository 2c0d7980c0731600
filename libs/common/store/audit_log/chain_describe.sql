-- Always returns one row, in which what the chain lacks is NULL. The checkpoint is the latest from
-- before @signed_before.
-- returns: last_sequence bigint, last_hash bytea, archived bigint, fault bytea,
--   version smallint, sequence bigint,
--   hash bytea, signed_at timestamptz?, key_id text, signature bytea
SELECT last.sequence AS last_sequence, last.hash AS last_hash,
       {{audit_log/archived_through: @environment::text, @scope::text}} AS archived, fault, checkpoint.*
FROM (SELECT) one
  LEFT JOIN ({{audit_log/last_link: @environment, @scope}}) last ON true
  LEFT JOIN audit_faults ON environment = @environment AND scope = @scope
  LEFT JOIN (SELECT version, sequence, hash, signed_at, key_id, signature FROM audit_checkpoints
             WHERE environment = @environment AND scope = @scope AND signed_at < @signed_before::timestamptz
             ORDER BY sequence DESC, signed_at DESC LIMIT 1) checkpoint ON true
