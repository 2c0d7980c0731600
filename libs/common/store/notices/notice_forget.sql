-- Deletes the rows that count towards no limit any more, and await no further notice.
-- joins: lanes
DELETE FROM notices
WHERE endpoint_id >= 0 AND sent_at[1] <= now() - interval '1 day'
  AND (type = @recovered::text
       OR (SELECT NOT deleted FROM lanes WHERE endpoint_id = notices.endpoint_id) IS NOT TRUE)
