-- An endpoint's URLs, present and former, each with the time in which requests went there.
-- returns: began_at timestamptz, ended_at timestamptz, internal boolean, url text
SELECT {{endpoints/url_since}} AS began_at, 'infinity'::timestamptz AS ended_at, internal, url
FROM endpoints WHERE id = @id::bigint
UNION ALL
SELECT began_at, ended_at, internal, url FROM former_urls WHERE endpoint_id = @id
