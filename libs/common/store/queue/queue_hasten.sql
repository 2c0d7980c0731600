UPDATE queue SET due_at = least(due_at, now())
WHERE ctid = ANY (ARRAY(
  SELECT ctid FROM queue WHERE stage = 'waiting' AND endpoint_id = @endpoint_id::bigint
  ORDER BY sequence LIMIT @limit::bigint))
