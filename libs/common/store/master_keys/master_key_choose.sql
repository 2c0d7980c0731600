INSERT INTO master_keys VALUES (@id::bytea, clock_timestamp(), false)
ON CONFLICT (id) DO UPDATE SET chosen_at = excluded.chosen_at, forgotten = false
