-- Matches the types whose payloads fan-out has to read. It is the condition of the index
-- event_types_inspected.
(schema_mode > 1 OR search <> '{}')
