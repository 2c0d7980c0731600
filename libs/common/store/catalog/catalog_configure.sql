INSERT INTO catalogs (environment, refuse_unknown_types) VALUES (@environment::text, @refuse_unknown_types::boolean)
ON CONFLICT (environment) DO UPDATE SET refuse_unknown_types = excluded.refuse_unknown_types
