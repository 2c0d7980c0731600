-- The sequence of a chain's anchor, or NULL.
-- takes: environment, scope
(SELECT anchor.sequence FROM audit_anchors anchor
 WHERE anchor.environment = {{environment}} AND anchor.scope = {{scope}})
