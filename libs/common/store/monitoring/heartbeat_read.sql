-- returns: seen_at timestamptz
SELECT seen_at FROM sightings WHERE service = @service::text
