-- An environment's endpoints, in groups that subscribe alike, with the ids of each group's oldest.
-- returns: types text[], customer_types_only boolean, count bigint, oldest text[]
SELECT {{endpoints/types}} AS types, customer_types_only, count(*),
       (array_agg(id::text ORDER BY created_at, id))[:@oldest::bigint] AS oldest
FROM endpoints WHERE environment = @environment::text AND {{endpoints/receives}}
GROUP BY 1, customer_types_only ORDER BY min(created_at)
