-- returns: time timestamptz, band smallint, attempts bigint
SELECT date_bin(@step::interval, minute, @since::timestamptz) AS time, band, sum(attempts)::bigint AS attempts
FROM traffic
WHERE minute >= @since AND minute < @until::timestamptz AND environment = @environment::text
GROUP BY 1, 2
