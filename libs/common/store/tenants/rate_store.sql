UPDATE tenants SET rate_clock = given.clock
FROM unnest(@rates) AS given(tenant_key text, clock timestamptz),
  LATERAL (SELECT ctid FROM tenants WHERE tenant_key = given.tenant_key LIMIT 1) found
WHERE tenants.ctid = found.ctid
