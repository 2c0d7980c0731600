-- returns: archived boolean, written_by_sql boolean
SELECT (SELECT true FROM audit_anchors ORDER BY environment, scope LIMIT 1) AS archived,
       pg_sequence_last_value(counter) IS NOT NULL AS written_by_sql
FROM (SELECT) one
  LEFT JOIN (SELECT 'audit_outbox_number_seq'::regclass AS counter) numbers
    ON has_sequence_privilege(counter, 'USAGE')
