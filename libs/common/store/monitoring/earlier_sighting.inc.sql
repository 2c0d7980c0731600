-- When the first release last wrote a row of `sightings`, or NULL.
CASE WHEN sightings.seen_at IS DISTINCT FROM sightings.stamped_at THEN sightings.seen_at
     ELSE sightings.earlier_at END
