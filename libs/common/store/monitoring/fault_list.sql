-- returns: service text, fault text
SELECT service, fault FROM sightings WHERE fault_at > now() - @within::interval ORDER BY service
