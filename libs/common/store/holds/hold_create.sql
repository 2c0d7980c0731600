-- returns: scope text, reason text, held_at timestamptz, changed boolean
INSERT INTO holds (scope, reason) VALUES (@scope::text, @reason::text)
ON CONFLICT (scope) DO UPDATE SET reason = coalesce(nullif(excluded.reason, ''), holds.reason)
-- The subquery sees the table as it was before this statement.
RETURNING scope, reason, held_at,
          reason IS DISTINCT FROM (SELECT reason FROM holds WHERE scope = @scope) AS changed
