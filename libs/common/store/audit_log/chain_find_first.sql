-- The first chain from the given one on. A chain that has lost all its entries still counts.
-- returns: environment text, scope text
(SELECT environment, scope FROM audit_logs WHERE (environment, scope) >= (@environment::text, @scope::text)
  ORDER BY 1, 2 LIMIT 1)
UNION ALL
(SELECT environment, scope FROM audit_checkpoints WHERE (environment, scope) >= (@environment, @scope)
  ORDER BY 1, 2 LIMIT 1)
UNION ALL
(SELECT environment, scope FROM audit_anchors WHERE (environment, scope) >= (@environment, @scope)
  ORDER BY 1, 2 LIMIT 1)
UNION ALL
(SELECT environment, scope FROM audit_faults WHERE (environment, scope) >= (@environment, @scope) ORDER BY 1, 2
  LIMIT 1)
UNION ALL
(SELECT environment, scope FROM audit_chains WHERE (environment, scope) >= (@environment, @scope) AND sequence > 0
 ORDER BY 1, 2 LIMIT 1)
ORDER BY 1, 2 LIMIT 1
