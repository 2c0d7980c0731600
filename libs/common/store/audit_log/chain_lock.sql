-- Everyone locks chains in the same order, so nobody deadlocks. A head that has been set back or
-- deleted gives way to the last entry, or the chain could take no more.
-- returns: scope text, sequence bigint, hash bytea, locked_at timestamptz
WITH head AS (
  INSERT INTO audit_chains (environment, scope, sequence, hash)
  SELECT @environment::text, scope, 0, @first_hash::bytea
  FROM (SELECT DISTINCT scope COLLATE "C" FROM unnest(@scopes::text[]) scope) wanted ORDER BY scope
  ON CONFLICT (environment, scope) DO UPDATE SET sequence = audit_chains.sequence
  RETURNING scope, sequence, hash, clock_timestamp() AS locked_at
)
SELECT head.scope, coalesce(beyond.sequence, head.sequence) AS sequence,
       coalesce(beyond.hash, head.hash) AS hash, locked_at
FROM head LEFT JOIN LATERAL ({{audit_log/last_link: @environment, head.scope}}) beyond
  ON beyond.sequence > head.sequence
