-- The endpoints come sorted, and are locked in that order.
-- returns: endpoint_id bigint, last bigint
INSERT INTO sequences (endpoint_id, last)
SELECT endpoint_id, count FROM unnest(@wanted) AS u(endpoint_id bigint, count bigint)
ON CONFLICT (endpoint_id) DO UPDATE SET last = sequences.last + excluded.last
RETURNING endpoint_id, last
