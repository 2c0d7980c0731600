INSERT INTO catalogs (environment) VALUES (@environment::text)
ON CONFLICT (environment) DO UPDATE SET refuse_unknown_types = catalogs.refuse_unknown_types
