-- How many events of each type an environment's hosts have emitted. An empty @name means any type.
-- returns: type text, events bigint
SELECT type, sum(events)::bigint AS events FROM usage
WHERE starts_with(tenant_key, @environment::text || '/') AND type > @after::text AND @name::text IN ('', type)
  AND NOT starts_with(type, 'postern.')
GROUP BY type ORDER BY type LIMIT @limit::bigint
