ALTER TABLE endpoints ADD COLUMN imported_id text COLLATE "C";

-- This comes last, because it stops hosts from emitting until the commit.
ALTER TABLE event_types
  ADD COLUMN archived boolean NOT NULL DEFAULT false,
  ADD COLUMN deprecated boolean NOT NULL DEFAULT false,
  ADD COLUMN group_name text NOT NULL DEFAULT '',
  ADD COLUMN schemas text NOT NULL DEFAULT '',
  ADD COLUMN created_at timestamptz NOT NULL DEFAULT now(),
  ADD COLUMN updated_at timestamptz NOT NULL DEFAULT now();
