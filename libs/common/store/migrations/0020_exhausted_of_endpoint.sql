-- deliveries_exhausted has the columns of the primary key, so without statistics the planner may take
-- the key instead and read all of an endpoint's deliveries. Only this index can serve a statement that
-- asks for the negated id.
CREATE INDEX CONCURRENTLY deliveries_exhausted_of_endpoint ON deliveries ((-endpoint_id), sequence)
  WHERE exhausted_reason IS NOT NULL;
