-- The rows are sorted, and so are locked in one order.
INSERT INTO usage (day, tenant_key, type, events, deliveries)
SELECT current_date, tenant_key COLLATE "C", type COLLATE "C", sum(events), sum(deliveries)
FROM unnest(@counts) AS u(tenant_key text, type text, events bigint, deliveries bigint)
GROUP BY 2, 3 ORDER BY 2, 3
ON CONFLICT (day, tenant_key, type) DO UPDATE
  SET events = usage.events + excluded.events, deliveries = usage.deliveries + excluded.deliveries
