INSERT INTO dead_letters (environment, event_id, attempts, last_error)
SELECT environment, event_id, 1, error FROM unnest(@letters) AS u(environment text, event_id uuid, error text)
