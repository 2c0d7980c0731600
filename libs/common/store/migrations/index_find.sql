-- An index is invalid if a concurrent build of it was interrupted.
-- returns: valid boolean
SELECT indisvalid AS valid FROM pg_index WHERE indexrelid = to_regclass(@name::text)
