-- returns: service text
SELECT service FROM sightings WHERE {{monitoring/earlier_sighting}} > now() - @within::interval
ORDER BY service LIMIT 1
