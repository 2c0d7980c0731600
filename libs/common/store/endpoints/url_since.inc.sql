-- Since when an endpoint's URL is known to be what it is.
coalesce(url_since, updated_at)
