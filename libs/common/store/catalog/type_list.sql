-- An empty @name means any type.
-- returns: name text, customer_visible boolean, description text, example text,
--   no_consumer_reason text, redact text[]
SELECT name, customer_visible, description, example, no_consumer_reason, redact FROM event_types
WHERE environment = @environment::text AND name > @after::text AND @name::text IN ('', name)
  AND (customer_visible OR NOT @customers_only::boolean)
ORDER BY name LIMIT @limit::bigint
