INSERT INTO endpoint_defaults (environment, defaults) VALUES (@environment::text, @defaults::bytea)
ON CONFLICT (environment) DO UPDATE SET defaults = excluded.defaults
