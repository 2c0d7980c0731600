-- Other databases, whose outbox tables the relays drain. Their URLs are only in the relays' settings.
CREATE TABLE sources (
  name text COLLATE "C" PRIMARY KEY,
  -- Empty unless it is confined to one.
  environment text NOT NULL,
  -- One relay drains it at a time, and writes here only while it has this token.
  token bigint NOT NULL,
  held_until timestamptz NOT NULL,
  -- False once no relay's settings name it.
  listed boolean NOT NULL DEFAULT true,
  seen_at timestamptz NOT NULL DEFAULT now(),
  drained_at timestamptz,
  error text NOT NULL DEFAULT '',
  backlog bigint NOT NULL DEFAULT 0,
  oldest_at timestamptz,
  -- Sixteen bytes for each row that has become an event and that the source may still have.
  receipts bytea NOT NULL DEFAULT ''
) WITH (fillfactor = 50, vacuum_truncate = off);
-- Digests do not compress.
ALTER TABLE sources ALTER receipts SET STORAGE EXTERNAL;

-- This comes last, because it stops hosts from emitting until the commit.
ALTER TABLE events ADD COLUMN source text;
