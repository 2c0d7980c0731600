-- Makes the schema and its table of migrations, and lists there the ones that a restored dump has.
DO $postern$
DECLARE
  present integer := {{migrations/version: '@schema'}};
BEGIN
  -- IF NOT EXISTS would need the right to create schemas even where one was made for Postern beforehand.
  IF to_regnamespace('"@schema"') IS NULL THEN
    CREATE SCHEMA "@schema";
  END IF;
  IF to_regclass('"@schema".migrations') IS NULL THEN
    CREATE TABLE "@schema".migrations (name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now());
  END IF;
  INSERT INTO "@schema".migrations (name)
  SELECT unnest((string_to_array('@names', ' '))[1:present]) ON CONFLICT DO NOTHING;
END $postern$;
