-- The sequence and hash of a chain's last entry, even if that is archived.
-- takes: environment, scope
(SELECT sequence, hash FROM audit_logs WHERE environment = {{environment}} AND scope = {{scope}}
 ORDER BY sequence DESC LIMIT 1)
UNION ALL
SELECT sequence, hash FROM audit_anchors WHERE environment = {{environment}} AND scope = {{scope}}
ORDER BY sequence DESC LIMIT 1
