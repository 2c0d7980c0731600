-- takes: environment, event_id
((SELECT true FROM dead_letters WHERE environment = {{environment}} AND event_id = {{event_id}}) IS NOT NULL)
