INSERT INTO master_keys VALUES (@id::bytea, '-infinity', true)
ON CONFLICT (id) DO UPDATE SET forgotten = true
