INSERT INTO sightings (service, seen_at, stamped_at) VALUES (@service::text, now(), now())
ON CONFLICT (service) DO UPDATE SET
  earlier_at = {{monitoring/earlier_sighting}}, seen_at = excluded.seen_at, stamped_at = excluded.stamped_at
