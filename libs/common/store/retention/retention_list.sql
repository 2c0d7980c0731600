-- returns: name text, microseconds bigint
SELECT name, (extract(epoch FROM keep_for) * 1e6)::bigint AS microseconds FROM retentions
