# Every sweeper reports the same gauges, hence max, but one that cannot reach the
# database reports old ones, which are left out. A receiver's failures are its own
# to mend, so they page nobody unless its endpoint is marked critical.
groups:
  - name: postern
    rules:
      - alert: PosternOutboxNotDraining
        expr: max by (namespace, job) (postern_outbox_oldest_age_seconds{@RELEASE@} @IF_FRESH@) > 300
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: An event has waited {{ $value | humanizeDuration }} in the outbox.
          runbook_url: "@RUNBOOKS@#the-outbox-is-not-draining"

      - alert: PosternSourceDown
        expr: max by (namespace, job, source) (postern_source_up{@RELEASE@} @IF_FRESH@) == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: The source {{ $labels.source }} cannot be drained.
          runbook_url: "@RUNBOOKS@#a-source-is-down"

      - alert: PosternSourceBehind
        expr: max by (namespace, job, source) (postern_source_oldest_age_seconds{@RELEASE@} @IF_FRESH@) > 300
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A row has waited {{ $value | humanizeDuration }} in the source {{ $labels.source }}.
          runbook_url: "@RUNBOOKS@#a-source-is-behind"

      - alert: PosternDeliveriesNotBeingSent
        expr: max by (namespace, job) (postern_queue_oldest_ready_age_seconds{@RELEASE@} @IF_FRESH@) > 300
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A delivery has been ready to send for {{ $value | humanizeDuration }}.
          runbook_url: "@RUNBOOKS@#deliveries-are-not-being-sent"

      - alert: PosternRetriesOverdue
        expr: max by (namespace, job) (postern_queue_overdue_seconds{@RELEASE@} @IF_FRESH@) > 300
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A retry is {{ $value | humanizeDuration }} late.
          runbook_url: "@RUNBOOKS@#retries-are-overdue"

      - alert: PosternCriticalEndpointBehind
        expr: max by (namespace, job) (postern_critical_oldest_age_seconds{@RELEASE@} @IF_FRESH@) > 300
        labels: {severity: critical}
        annotations:
          summary: A critical endpoint has been owed a delivery for {{ $value | humanizeDuration }}.
          runbook_url: "@RUNBOOKS@#a-critical-endpoint-is-behind"

      - alert: PosternCriticalDeliveriesExhausted
        expr: sum by (namespace, job) (increase(postern_critical_deliveries_exhausted_total{@RELEASE@}[15m])) > 0
        labels: {severity: critical}
        annotations:
          summary: A delivery to a critical endpoint was given up on.
          runbook_url: "@RUNBOOKS@#deliveries-are-exhausted"

      # The reasons that are left out are those that someone asked for.
      - alert: PosternDeliveriesExhausted
        expr: |
          sum by (namespace, job) (
            increase(postern_deliveries_exhausted_total{@RELEASE@, reason!~"discarded|endpoint_deleted|type_hidden"}[1h])
          ) > 0
        labels: {severity: info}
        annotations:
          summary: Deliveries were given up on in the last hour.
          runbook_url: "@RUNBOOKS@#deliveries-are-exhausted"

      - alert: PosternAuditEntriesNotChained
        expr: max by (namespace, job) (postern_audit_outbox_oldest_age_seconds{@RELEASE@} @IF_FRESH@) > 300
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: An audit entry has waited {{ $value | humanizeDuration }} to be chained.
          runbook_url: "@RUNBOOKS@#audit-entries-are-not-being-chained"

      - alert: PosternDeadLetters
        expr: max by (namespace, job) (postern_dead_letters{@RELEASE@} @IF_FRESH@) > 0
        labels: {severity: warning}
        annotations:
          summary: "Dead-lettered events that wait for an operator: {{ $value }}."
          runbook_url: "@RUNBOOKS@#events-are-dead-lettered"

      - alert: PosternCertificatesExpiring
        expr: max by (namespace, job) (postern_endpoint_certificates_expiring{@RELEASE@} @IF_FRESH@) > 0
        labels: {severity: warning}
        annotations:
          summary: "Endpoints whose client certificate ends within 14 days, or has ended: {{ $value }}."
          runbook_url: "@RUNBOOKS@#a-client-certificate-is-expiring"

      # A type's series begins with its first violation, which is therefore no increase.
      - alert: PosternSchemaViolations
        expr: |
          count by (namespace, job, environment, type) (
            increase(postern_schema_violations_total{@RELEASE@}[1h]) > 0
            or
            postern_schema_violations_total{@RELEASE@} > 0
            unless last_over_time(postern_schema_violations_total{@RELEASE@}[1h] offset 1h)
          )
        labels: {severity: warning}
        annotations:
          summary: Events of the type {{ $labels.type }} in {{ $labels.environment }} broke its schema in the last hour.
          runbook_url: "@RUNBOOKS@#events-break-their-schema"

      # Customers' own mistakes cause this too.
      - alert: PosternTransformationsFailing
        expr: sum by (namespace, job) (increase(postern_transformations_total{@RELEASE@, outcome="failed"}[1h])) > 0
        labels: {severity: info}
        annotations:
          summary: Transformations failed in the last hour.
          runbook_url: "@RUNBOOKS@#transformations-are-failing"

      # Pruning and checkpoints are daily, and the other chores record a success every 15 seconds.
      - alert: PosternChoreStopped
        expr: |
          time() - max by (namespace, job, chore) (
            postern_chore_last_success_timestamp_seconds{@RELEASE@, chore!~"@CHORES_OFF@", chore!~"prune|audit_checkpoints"}
            @IF_FRESH@
          ) > 5 * 60
          or
          time() - max by (namespace, job, chore) (
            postern_chore_last_success_timestamp_seconds{@RELEASE@, chore!~"@CHORES_OFF@", chore=~"prune|audit_checkpoints"}
            @IF_FRESH@
          ) > 26 * 3600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The chore {{ $labels.chore }} is not succeeding.
          runbook_url: "@RUNBOOKS@#a-chore-is-not-succeeding"

      - alert: PosternServiceMissing
        expr: |
          time() - max by (namespace, job, role) (
            postern_service_last_seen_timestamp_seconds{@RELEASE@}
            @IF_FRESH@
          ) > 120
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No {{ $labels.role }} is at work.
          runbook_url: "@RUNBOOKS@#a-service-is-missing"

      # Without a sweeper's fresh gauges no other alert can fire, so these two stand in.
      - alert: PosternDatabaseUnreachable
        expr: min by (namespace, job) (@SURVEY_AGE@) > 60
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No sweeper has read the database for {{ $value | humanizeDuration }}.
          runbook_url: "@RUNBOOKS@#the-database-is-unreachable"

      - alert: PosternNotReporting
        expr: absent(postern_survey_timestamp_seconds{@RELEASE@})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No sweeper reports the state of the queues.
          runbook_url: "@RUNBOOKS@#a-service-is-missing"

      - alert: PosternSnapshotHeldOpen
        expr: max by (namespace, job) (postern_oldest_snapshot_age_seconds{@RELEASE@} @IF_FRESH@) > 1800
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: A transaction has held back vacuum for {{ $value | humanizeDuration }}.
          runbook_url: "@RUNBOOKS@#a-snapshot-is-held-open"

      - alert: PosternDatabaseReadOnly
        expr: max by (namespace, job) (postern_database_read_only{@RELEASE@} @IF_FRESH@) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The database refuses writes.
          runbook_url: "@RUNBOOKS@#the-database-is-read-only"

      - alert: PosternClocksDisagree
        expr: max by (namespace, job) (abs(postern_database_clock_skew_seconds{@RELEASE@}) @IF_FRESH@) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The database's clock is off by {{ $value | humanizeDuration }}.
          runbook_url: "@RUNBOOKS@#the-clocks-disagree"

      # One failure stays in the window for five minutes, which is too short to fire.
      - alert: PosternResolverDown
        expr: sum by (namespace, job) (increase(postern_sender_resolver_failures_total{@RELEASE@}[5m])) > 0
        for: 6m
        labels: {severity: critical}
        annotations:
          summary: A sender's DNS resolver is not answering.
          runbook_url: "@RUNBOOKS@#the-resolver-is-down"
