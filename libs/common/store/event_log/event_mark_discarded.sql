UPDATE events SET discarded_at = now() WHERE id = ANY (@ids::uuid[])
