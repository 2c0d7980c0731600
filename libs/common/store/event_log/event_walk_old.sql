-- The next chunk of events for pruning. An event is old if it had become due by the cutoff, and had
-- been discarded by then if it ever was.
-- returns: id uuid, ends_chunk boolean, is_old boolean
SELECT id, number = @max_rows::bigint OR bytes_before + bytes >= @max_bytes::bigint AS ends_chunk,
       coalesce(last_alive < @cutoff::timestamptz, true) AS is_old
FROM (SELECT id, last_alive, bytes, row_number() OVER walk AS number,
             sum(bytes) OVER walk - bytes AS bytes_before
      FROM (SELECT id, greatest(deliver_at, discarded_at) AS last_alive, pg_column_size(payload) AS bytes
            FROM events WHERE id > @after::uuid AND id < @before::uuid ORDER BY id LIMIT @max_rows) next
      WINDOW walk AS (ORDER BY id ROWS UNBOUNDED PRECEDING)) chunk
WHERE bytes_before < @max_bytes
ORDER BY id
