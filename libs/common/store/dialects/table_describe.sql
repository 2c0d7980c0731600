-- The columns of a source's table. A partitioned table's key must hold the partition's too, so there it is
-- enough for a column to lead the key.
-- returns: name text, type text, category text, nullable boolean, is_unique boolean,
--   hides_rows boolean
SELECT attname::text AS name, format_type(atttypid, atttypmod) AS type, typcategory::text AS category,
       NOT attnotnull AS nullable,
       EXISTS (SELECT FROM pg_index
               WHERE indrelid = attrelid AND indisunique AND indisvalid AND indpred IS NULL AND indkey[0] = attnum
                 AND (indnkeyatts = 1 OR EXISTS (SELECT FROM pg_partitioned_table WHERE partrelid = attrelid)))
         AS is_unique,
       row_security_active(attrelid) AND NOT EXISTS (
         SELECT FROM pg_policy, unnest(polroles) AS role
         WHERE polrelid = attrelid AND polpermissive AND polcmd IN ('r', '*') AND pg_get_expr(polqual, polrelid) = 'true'
           AND CASE role WHEN 0 THEN true ELSE pg_has_role(role, 'USAGE') END) AS hides_rows
FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
WHERE attrelid = to_regclass(@table::text) AND attnum > 0 AND NOT attisdropped
ORDER BY attnum
