SELECT pubname::text FROM pg_publication WHERE puballtables ORDER BY pubname LIMIT 1
