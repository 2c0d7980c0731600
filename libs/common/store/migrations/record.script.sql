-- The function keeps the count in the schema itself, where a dump without rows has it too.
INSERT INTO migrations (name) VALUES ('@name');
CREATE OR REPLACE FUNCTION schema_version() RETURNS integer LANGUAGE sql AS 'SELECT @number';
REVOKE ALL ON FUNCTION schema_version FROM PUBLIC;
