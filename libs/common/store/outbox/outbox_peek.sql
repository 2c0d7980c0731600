-- returns: has_work boolean
SELECT (SELECT true FROM outbox WHERE due_at IS NULL AND NOT parked AND tenant_key > ''
          AND position >= @low_water::bigint LIMIT 1)
    OR (SELECT true FROM outbox WHERE due_at <= now() LIMIT 1) AS has_work
