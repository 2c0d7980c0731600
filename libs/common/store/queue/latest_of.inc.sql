-- Ends a query for an endpoint's row of `lanes`. Under an old snapshot that row has thousands of dead
-- versions. Going backwards, the index meets the live one first.
-- takes: id
endpoint_id >= {{id}} AND endpoint_id <= {{id}} ORDER BY endpoint_id DESC LIMIT 1
