DO $postern$
DECLARE
  publication text := ({{migrations/publication}});
BEGIN
  IF publication IS NOT NULL AND {{migrations/version: '@schema'}} = 0 THEN
    RAISE $message$@message$message$, publication;
  END IF;
END $postern$;
