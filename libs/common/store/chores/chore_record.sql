-- An empty bookmark ends a run.
INSERT INTO chores (name, bookmark, succeeded_at)
VALUES (@name::text, @bookmark::text, CASE WHEN @bookmark = '' THEN now() END)
ON CONFLICT (name) DO UPDATE
  SET bookmark = excluded.bookmark, succeeded_at = coalesce(excluded.succeeded_at, chores.succeeded_at)
