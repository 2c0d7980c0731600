-- The lowest position from @from on among the events that are due, or no row if the table has fewer than
-- @dead_rows. Every transaction before `oldest_open` had ended by then, and none from `next` on.
-- returns: position bigint?, oldest_open bigint, next bigint
SELECT least((SELECT min(position) FROM outbox
              WHERE due_at IS NULL AND NOT parked AND tenant_key > '' AND position >= @from::bigint),
             (SELECT min(position) FROM outbox WHERE due_at IS NULL AND parked AND tenant_key > '')) AS position,
       pg_snapshot_xmin(pg_current_snapshot())::text::bigint AS oldest_open,
       pg_snapshot_xmax(pg_current_snapshot())::text::bigint AS next
WHERE pg_stat_get_dead_tuples('outbox'::regclass) >= @dead_rows::bigint
