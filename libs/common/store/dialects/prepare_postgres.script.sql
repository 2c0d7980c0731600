IF to_regclass('"@schema".lanes') IS NOT NULL THEN
    RAISE 'the schema "@schema" holds Postern itself, whose emit() needs no source';
  ELSIF to_regnamespace('"@schema"') IS NULL THEN
    CREATE SCHEMA "@schema";
  END IF;
