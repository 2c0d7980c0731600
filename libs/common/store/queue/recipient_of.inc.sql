-- What an endpoint's requests are made from. An attempt's URL is known by when its transaction began,
-- so there is no row if the URL has changed since then.
-- takes: id
-- joins: endpoints
SELECT url, internal, customer_types_only, audit_format, wire_profile, secrets, options
FROM endpoints WHERE id = {{id}} AND {{endpoints/url_since}} NOT BETWEEN now() AND clock_timestamp() LIMIT 1
