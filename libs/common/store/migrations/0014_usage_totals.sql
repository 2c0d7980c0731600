-- What all of an environment's tenants sent on a day that has ended. The sweeper writes a whole day
-- at once. Readers take a day that is not here from `usage`, and ignore one that is no longer there.
CREATE TABLE usage_totals (
  day date,
  environment text COLLATE "C",
  type text COLLATE "C",
  events bigint NOT NULL,
  PRIMARY KEY (day, environment, type)
);
