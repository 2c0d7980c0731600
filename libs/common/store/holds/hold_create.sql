-- returns: scope text, reason text, held_at timestamptz
INSERT INTO holds (scope, reason) VALUES (@scope::text, @reason::text)
ON CONFLICT (scope) DO UPDATE SET reason = coalesce(nullif(excluded.reason, ''), holds.reason)
RETURNING scope, reason, held_at
