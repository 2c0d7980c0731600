-- returns: environment text, name text, schema text, schema_mode smallint, search text[]
SELECT wanted.environment, wanted.name, type.*
FROM unnest(@types) AS wanted(environment text, name text),
  LATERAL (SELECT CASE WHEN schema_mode > 1 THEN schema ELSE '' END AS schema, schema_mode, search FROM event_types
           WHERE environment = wanted.environment AND name = wanted.name LIMIT 1) type
