-- Why an event is not relayed: the last error, and the first event of its ordering group.
-- returns: last_error text, first_in_group uuid?
SELECT last_error, (SELECT event_id FROM outbox
                    WHERE tenant_key = waiting.tenant_key AND ordering_key = waiting.ordering_key
                    ORDER BY position LIMIT 1) AS first_in_group
FROM outbox waiting WHERE event_id = @event_id::uuid
UNION ALL
SELECT last_error, NULL FROM dead_letters WHERE environment = @environment::text AND event_id = @event_id
