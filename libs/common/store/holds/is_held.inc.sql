-- takes: tenant_key
((SELECT true FROM ({{holds/widest: {{tenant_key}}}}) hold) IS NOT NULL)
