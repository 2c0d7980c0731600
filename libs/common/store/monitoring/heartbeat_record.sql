INSERT INTO sightings (service, seen_at) VALUES (@service::text, now())
ON CONFLICT (service) DO UPDATE SET seen_at = excluded.seen_at
