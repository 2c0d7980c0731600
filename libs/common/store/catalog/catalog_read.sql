-- returns: strict boolean
SELECT EXISTS (SELECT FROM catalogs WHERE environment = @environment::text AND refuse_unknown_types) AS strict
