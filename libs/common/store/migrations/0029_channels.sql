-- An endpoint that has channels keeps its types in channel_types, and in `types` one that nobody emits.
-- So the first release, which would ignore the channels, writes it no delivery.
ALTER TABLE endpoints ADD COLUMN channels text[] NOT NULL DEFAULT '{}', ADD COLUMN channel_types text[];

-- This comes last, because it stops hosts from emitting until the commit.
ALTER TABLE events ADD COLUMN channels text[];
