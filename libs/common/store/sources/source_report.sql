-- A backlog of -1 leaves the last one standing. Rows that do not tell their age count from when the source
-- was last seen to be caught up.
UPDATE sources SET
  held_until = now() + @lease::interval, seen_at = now(), error = @error::text,
  drained_at = CASE WHEN @error = '' THEN now() ELSE drained_at END,
  backlog = CASE WHEN @backlog::bigint < 0 THEN backlog ELSE @backlog END,
  oldest_at = CASE WHEN @backlog < 0 THEN oldest_at
                   WHEN @backlog > 0 THEN coalesce(nullif(@oldest_at::timestamptz, 'infinity'),
                                                   CASE WHEN NOT @caught_up::boolean THEN oldest_at END, now()) END
WHERE name = @name::text AND token = @token::bigint
