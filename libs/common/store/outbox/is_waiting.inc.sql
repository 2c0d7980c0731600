-- takes: event_id
((SELECT true FROM outbox WHERE event_id = {{event_id}}) IS NOT NULL)
