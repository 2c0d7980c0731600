-- When any replica of each service was last seen.
CREATE TABLE sightings (
  service text PRIMARY KEY,
  seen_at timestamptz NOT NULL
) WITH (vacuum_truncate = off);

-- One row for each chore that has run.
CREATE TABLE chores (
  name text PRIMARY KEY,
  succeeded_at timestamptz,
  -- How far a run of many transactions has come. Empty between runs.
  bookmark text NOT NULL DEFAULT ''
) WITH (vacuum_truncate = off);

-- How many attempts ended in each minute. Band -1 counts failures. Any other
-- counts the successes whose latency fell in it; see libs/common/backlog/traffic.h.
CREATE TABLE traffic (
  minute timestamptz,
  environment text COLLATE "C",
  band smallint,
  attempts bigint NOT NULL,
  PRIMARY KEY (minute, environment, band)
) WITH (fillfactor = 80, vacuum_truncate = off);
