INSERT INTO notices (endpoint_id, tenant_key, type, sent_at)
SELECT endpoint_id, tenant_key, type, ARRAY[now()]
FROM unnest(@notices) AS u(endpoint_id bigint, tenant_key text, type text)
ON CONFLICT (endpoint_id) DO UPDATE SET
  type = excluded.type,
  sent_at = now() || ARRAY(SELECT at FROM unnest(notices.sent_at) AS sent(at) WHERE at > now() - interval '1 day')
