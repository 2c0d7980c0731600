-- returns: locked boolean
SELECT pg_try_advisory_xact_lock(hashtext('postern migrations'), hashtext(@schema::text)) AS locked
