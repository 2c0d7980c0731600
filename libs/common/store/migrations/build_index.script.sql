-- An index cannot be built concurrently inside a block, and a plain build stops writes to its table. Under
-- this size that lasts about a second.
DO $$ BEGIN
  IF (SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass('@index')) THEN
    RETURN;
  ELSIF pg_relation_size('@table') > 32 * 1024 * 1024 THEN
    RAISE EXCEPTION USING MESSAGE = '@table is too large to index without stopping writes. Run `postern migrate`, '
      'or run this outside a transaction and try again: ' || $statement$@concurrently$statement$;
  ELSIF to_regclass('@index') IS NOT NULL THEN
    DROP INDEX @index;
  END IF;
  @plainly
END $$;
