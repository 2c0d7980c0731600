-- The rows come sorted, and are locked in that order.
INSERT INTO traffic (minute, environment, band, attempts)
SELECT minute, environment, band, attempts
FROM unnest(@counts) AS u(minute timestamptz, environment text, band bigint, attempts bigint)
ON CONFLICT (minute, environment, band) DO UPDATE SET attempts = traffic.attempts + excluded.attempts
