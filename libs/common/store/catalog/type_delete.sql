-- returns: name text
DELETE FROM event_types WHERE environment = @environment::text AND name = @name::text RETURNING name
