-- A host's transaction locks event_types before events or after it, so no migration may lock both.
ALTER TABLE events
  -- A digest of the one call that may repeat its idempotency key.
  ADD COLUMN call bytea,
  -- For a test event, the type whose example it carries.
  ADD COLUMN example_of text;
