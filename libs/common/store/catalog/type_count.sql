-- returns: count bigint
SELECT count(*) FROM event_types WHERE environment = @environment::text
