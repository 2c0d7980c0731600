-- returns: name text
SELECT name FROM event_types
WHERE environment = @environment::text AND name = ANY (@names::text[]) AND NOT archived
  AND (customer_visible OR NOT @customers_only::boolean)
