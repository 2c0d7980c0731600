-- With @all, those that have no result are marked too, so that they get one.
UPDATE deliveries SET transformed = ''
WHERE ctid = ANY (ARRAY(
  SELECT (SELECT ctid FROM deliveries WHERE endpoint_id = wanted.endpoint_id AND sequence = wanted.sequence)
  FROM unnest(@deliveries) AS wanted(endpoint_id bigint, sequence bigint)))
  AND (transformed <> '' OR @all::boolean)
