-- returns: id uuid, same boolean
SELECT first.id,
       first.same AND (u.call = '' OR u.call = (SELECT call FROM events WHERE id = first.id)) IS TRUE AS same
FROM unnest(@events) WITH ORDINALITY AS u(
    environment text, tenant text, idempotency_key text, type text, payload text, call bytea, n),
  repeated_event(u.environment, u.tenant, u.idempotency_key, u.type, u.payload) first
ORDER BY u.n
