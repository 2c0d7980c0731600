-- When the endpoint's URL last changed. A request from before then does not count against its health.
ALTER TABLE lanes ADD COLUMN moved_at timestamptz NOT NULL DEFAULT '-infinity';
