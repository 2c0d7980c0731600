-- Counts one endpoint's deliveries after the sequence @above and up to @last. The whole is counted in
-- an index alone, and the rest are few as a rule.
-- joins: queue
-- returns: total bigint, exhausted bigint, discarded bigint, owed bigint, untried bigint
SELECT * FROM
  (SELECT count(*) AS total FROM deliveries
   WHERE endpoint_id = @endpoint_id::bigint AND sequence > @above::bigint AND sequence <= @last::bigint) whole,
  (SELECT count(*) AS exhausted, count(*) FILTER (WHERE exhausted_reason = @discarded::bigint) AS discarded
   FROM deliveries
   WHERE exhausted_reason IS NOT NULL AND -endpoint_id = -@endpoint_id AND sequence > @above AND sequence <= @last) lost,
  (SELECT count(*) AS owed, count(*) FILTER (WHERE stage <> 'leased' AND attempts = earlier_attempts) AS untried
   FROM queue
   WHERE stage = ANY ('{ready,leased,waiting,blocked}') AND endpoint_id = @endpoint_id AND sequence > @above
     AND sequence <= @last) unsettled
