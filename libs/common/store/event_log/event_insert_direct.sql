-- They have no outbox rows, so only the endpoint that they are written for gets them.
-- returns: id uuid
WITH given AS MATERIALIZED (
  SELECT new_event_id() AS id, *
  FROM unnest(@events) WITH ORDINALITY AS u(payload text, ordering_key text, example_of text, n)
), stored AS (
  INSERT INTO events (id, environment, tenant, type, payload, ordering_key, example_of)
  SELECT id, @environment::text, @tenant::text, @type::text, payload, nullif(ordering_key, ''), nullif(example_of, '')
  FROM given
)
SELECT id FROM given ORDER BY n
