-- returns: count bigint
SELECT count(*) FROM (SELECT FROM queue WHERE stage = ANY (enum_range(NULL::stage))
LIMIT @limit::bigint) some_entries
