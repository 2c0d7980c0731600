IF to_regclass('"@schema".lanes') IS NOT NULL THEN
    RAISE 'the schema "@schema" holds Postern itself, whose emit() needs no source';
  ELSIF to_regnamespace('"@schema"') IS NULL THEN
    CREATE SCHEMA "@schema";
  END IF;
  IF to_regclass('"@schema".source_outbox') IS NULL AND EXISTS ({{migrations/publication}}) THEN
    RAISE WARNING 'a publication FOR ALL TABLES takes in source_outbox; create it on each subscriber before a host emits, or they halt';
  END IF;
