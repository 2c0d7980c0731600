DELETE FROM endpoints WHERE id = ANY (@ids::bigint[])
