-- The last error that a service met and only an operator can mend, such as a revoked right.
ALTER TABLE sightings ADD COLUMN fault text, ADD COLUMN fault_at timestamptz;
