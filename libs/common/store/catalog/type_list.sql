-- An empty @name means any type, and an empty @after the start. A catalogue is small enough to sort.
-- returns: name text, customer_visible boolean, description text, example text,
--   no_consumer_reason text, redact text[], archived boolean, deprecated boolean, group_name text,
--   schemas text, schema text, schema_mode smallint, search text[], created_at timestamptz,
--   updated_at timestamptz
SELECT name, customer_visible, description, example, no_consumer_reason, redact, archived, deprecated,
       group_name, schemas, schema, schema_mode, search, created_at, updated_at
FROM event_types
WHERE environment = @environment::text AND @name::text IN ('', name)
  AND CASE WHEN @descending::boolean THEN name < @after::text OR @after = '' ELSE name > @after END
  AND (customer_visible OR NOT @customers_only::boolean) AND (@with_archived::boolean OR NOT archived)
ORDER BY CASE WHEN @descending THEN name END DESC, name LIMIT @limit::bigint
