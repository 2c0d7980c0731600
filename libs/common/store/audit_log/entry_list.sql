-- Walks @scan of an environment's entries, newest first, in the index that @index names. It returns
-- those that pass the filters that are not empty, as `wanted`, and the last one of a full walk, as
-- `ends_scan`. Nothing verifies a row that an anchor has passed, so none is wanted.
-- returns: version smallint, environment text, scope text, sequence bigint,
--   recorded_at timestamptz, occurred_at timestamptz, recorded_by text, idempotency_key text,
--   actor text, action text, target text, actor_key bigint, target_key bigint, actor_label bytea,
--   target_label bytea, ip bytea, context bytea, previous_hash bytea, hash bytea, wanted boolean,
--   ends_scan boolean
WITH walked AS (
  (SELECT * FROM audit_logs
   WHERE @index::text = 'time' AND environment = @environment::text AND recorded_at >= @since::timestamptz
     AND (recorded_at, sequence, scope) < (@below_time::timestamptz, @below_sequence::bigint, @below_scope::text)
   ORDER BY recorded_at DESC, sequence DESC, scope DESC LIMIT @scan::bigint)
  UNION ALL
  (SELECT * FROM (SELECT * FROM audit_logs
                  WHERE @index = 'scope' AND recorded_at >= recorded_at
                    AND (scope, environment, recorded_at, sequence)
                      < (@scope::text, @environment, @below_time, @below_sequence)
                  ORDER BY scope DESC, environment DESC, recorded_at DESC, sequence DESC LIMIT @scan) run
   WHERE scope = @scope AND environment = @environment AND recorded_at >= @since)
  UNION ALL
  (SELECT * FROM (SELECT * FROM audit_logs
                  WHERE @index = 'actor' AND actor >= actor
                    AND (actor, environment, recorded_at, sequence, scope)
                      < (@actor::text, @environment, @below_time, @below_sequence, @below_scope)
                  ORDER BY actor DESC, environment DESC, recorded_at DESC, sequence DESC, scope DESC
                  LIMIT @scan) run
   WHERE actor = @actor AND environment = @environment AND recorded_at >= @since)
  UNION ALL
  (SELECT * FROM (SELECT * FROM audit_logs
                  WHERE @index = 'target' AND target <> ''
                    AND (target, environment, recorded_at, sequence, scope)
                      < (@target::text, @environment, @below_time, @below_sequence, @below_scope)
                  ORDER BY target DESC, environment DESC, recorded_at DESC, sequence DESC, scope DESC
                  LIMIT @scan) run
   WHERE target = @target AND environment = @environment AND recorded_at >= @since)
)
SELECT {{audit_log/record_columns}},
       wanted, n = @scan AS ends_scan
FROM (SELECT *, row_number() OVER (ORDER BY recorded_at DESC, sequence DESC, scope DESC) AS n,
             @scope IN ('', scope) AND @actor IN ('', actor) AND @target IN ('', target)
               AND CASE WHEN right(@action::text, 1) = '*' THEN starts_with(action, left(@action, -1))
                        ELSE @action IN ('', action) END
               AND (sequence <= {{audit_log/archived_through: @environment, walked.scope}}) IS NOT TRUE AS wanted
      FROM walked OFFSET 0) judged
WHERE wanted OR n = @scan
ORDER BY n LIMIT @limit::bigint
