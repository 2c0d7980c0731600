-- Matches the endpoints that new deliveries are written for.
deleted_at IS NULL AND status <> 'DISABLED'
