-- The sweeper's retention settings, by which admin prunes too. Zero means for ever.
CREATE TABLE retentions (
  name text PRIMARY KEY,
  keep_for interval NOT NULL,
  recorded_at timestamptz NOT NULL DEFAULT now()
);
