-- returns: count bigint
SELECT count(*) FROM dead_letters
