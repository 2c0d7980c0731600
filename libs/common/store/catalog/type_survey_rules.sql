-- returns: checked boolean, searched boolean
SELECT coalesce(bool_or(schema_mode > 1), false) AS checked, coalesce(bool_or(search <> '{}'), false) AS searched
FROM event_types WHERE name >= '' AND {{catalog/is_inspected}}
