-- The holds that bear on an environment, from the scope @first on. "0" is the character after "/".
-- returns: scope text, reason text, held_at timestamptz
SELECT scope, reason, held_at FROM holds WHERE scope IN ('', @environment::text) AND scope >= @first::text
UNION ALL
(SELECT scope, reason, held_at FROM holds
 WHERE scope >= @environment || '/' AND scope < @environment || '0' AND scope >= @first
 ORDER BY scope LIMIT @limit::bigint)
ORDER BY scope LIMIT @limit
