UPDATE audit_cursors SET checkpoint_sequence = @sequence::bigint, checkpoint_at = @signed_at::timestamptz
WHERE endpoint_id = @endpoint_id::bigint AND scope = @scope::text
