ALTER TABLE endpoints
  -- A postern.v1.Endpoint that has only the settings of its kind.
  ADD COLUMN options bytea NOT NULL DEFAULT '',
  -- The names of the features that it uses and the first release lacks.
  ADD COLUMN features text[] NOT NULL DEFAULT '{}';

ALTER TABLE lanes ADD COLUMN critical boolean NOT NULL DEFAULT false;

-- The first release writes seen_at alone, and later ones copy it to stamped_at. So a row in which the
-- two differ was last written by the first, and earlier_at remembers the last time that was so.
ALTER TABLE sightings ADD COLUMN stamped_at timestamptz, ADD COLUMN earlier_at timestamptz;
