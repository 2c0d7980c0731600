-- returns: count bigint
SELECT count(*) FROM holds
