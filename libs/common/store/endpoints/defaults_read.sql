-- returns: defaults bytea
SELECT defaults FROM endpoint_defaults WHERE environment = @environment::text
