-- Two backfills of one endpoint run one after the other, so neither writes what the other has.
SELECT pg_advisory_xact_lock(hashtext(current_schema() || ' backfill'), hashint8(@endpoint_id::bigint))
