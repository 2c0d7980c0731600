-- The row stays, so that its receipts are there if the source comes back.
-- returns: name text
UPDATE sources SET listed = false
WHERE ctid = ANY (ARRAY(
  SELECT ctid FROM sources
  WHERE name > '' AND listed AND name <> ALL (@listed::text[]) AND held_until < now() - @after::interval
  FOR UPDATE SKIP LOCKED))
RETURNING name
