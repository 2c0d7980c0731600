-- Runs statements in a schema as one statement, which any tool can send, inside a transaction or not. It
-- leaves the session as it was. A lock is not waited for long, because hosts would be waiting behind it.
DO $postern$
DECLARE
  path text := current_setting('search_path');
  patience text := current_setting('lock_timeout');
BEGIN
  @guard
  SET LOCAL search_path = "@schema", pg_temp;
  SET LOCAL lock_timeout = '2s';
  EXECUTE $statements$
@statements
$statements$;
  PERFORM set_config('search_path', path, true), set_config('lock_timeout', patience, true);
END $postern$;
