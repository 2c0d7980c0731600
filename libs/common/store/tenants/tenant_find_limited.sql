-- returns: found boolean
SELECT (SELECT rate_limit FROM tenants WHERE rate_limit > 0 ORDER BY rate_limit LIMIT 1) IS NOT NULL AS found
