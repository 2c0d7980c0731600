-- The ids that are in use, and whether each is of the event described.
-- returns: id uuid, same boolean
SELECT u.id, stored.same
FROM unnest(@events) AS u(id uuid, source text, environment text, tenant text, type text, payload text),
  LATERAL (SELECT (source, environment, tenant, type) = (u.source, u.environment, u.tenant, u.type)
                    AND (blanked OR payload = u.payload) AS same
           FROM events WHERE id = u.id LIMIT 1) stored
