-- returns: name text
SELECT name FROM event_types WHERE environment = @environment::text AND customer_visible
