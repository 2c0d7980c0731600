-- Lists the current key and each key that seals something, at two index probes for each.
-- joins: audit_subjects, endpoints
-- returns: id bytea, is_current boolean, forgotten boolean
WITH RECURSIVE sealing (id) AS (
  SELECT ''::bytea
  UNION ALL
  SELECT least((SELECT substr(secrets, 2, 4) FROM endpoints
                WHERE deleted_at IS NULL AND substr(secrets, 2, 4) > sealing.id ORDER BY 1 LIMIT 1),
               (SELECT substr(secrets, 2, 4) FROM audit_subjects
                WHERE substr(secrets, 2, 4) > sealing.id ORDER BY 1 LIMIT 1))
  FROM sealing WHERE id IS NOT NULL
), latest AS (
  SELECT id FROM master_keys ORDER BY chosen_at DESC LIMIT 1
)
SELECT id, id IN (TABLE latest) AS is_current, coalesce(forgotten, false) AS forgotten
FROM (SELECT id FROM sealing WHERE id > '' UNION TABLE latest) used LEFT JOIN master_keys USING (id)
ORDER BY is_current DESC, id
