-- Set when an operator discards an event that has been fanned out. No backfill sends it after that,
-- and only an operator can replay it.
ALTER TABLE events ADD COLUMN recalled boolean NOT NULL DEFAULT false;
