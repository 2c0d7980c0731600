INSERT INTO audit_cursors (endpoint_id, scope, sequence) VALUES (@endpoint_id::bigint, @scope::text,
  @sequence::bigint)
ON CONFLICT (endpoint_id, scope) DO UPDATE SET sequence = excluded.sequence
