INSERT INTO retentions (name, keep_for)
SELECT name, keep_for FROM unnest(@retentions) AS u(name text, keep_for interval)
ON CONFLICT (name) DO UPDATE SET keep_for = excluded.keep_for, recorded_at = now()
