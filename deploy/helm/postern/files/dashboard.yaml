# A Grafana dashboard. The chart adds its title and uid, and turns it into JSON.
schemaVersion: 39
tags: [postern]
time: {from: now-6h, to: now}
refresh: 30s
graphTooltip: 1
templating:
  list: [{name: source, label: Data source, type: datasource, query: prometheus}]
panels:
  - title: Oldest in the outbox
    id: 1
    type: stat
    gridPos: {x: 0, "y": 0, w: 4, h: 4}
    datasource: &source {type: prometheus, uid: $source}
    fieldConfig:
      defaults:
        unit: s
        thresholds: {mode: absolute, steps: [{color: green}, {color: red, value: 300}]}
    targets:
      - refId: A
        expr: max(postern_outbox_oldest_age_seconds{@RELEASE@})
        instant: true

  - title: Oldest ready to send
    id: 2
    type: stat
    gridPos: {x: 4, "y": 0, w: 4, h: 4}
    datasource: *source
    fieldConfig:
      defaults:
        unit: s
        thresholds: {mode: absolute, steps: [{color: green}, {color: red, value: 300}]}
    targets:
      - refId: A
        expr: max(postern_queue_oldest_ready_age_seconds{@RELEASE@})
        instant: true

  - title: Dead letters
    id: 3
    type: stat
    gridPos: {x: 8, "y": 0, w: 4, h: 4}
    datasource: *source
    fieldConfig:
      defaults:
        unit: short
        thresholds: {mode: absolute, steps: [{color: green}, {color: red, value: 1}]}
    targets:
      - refId: A
        expr: max(postern_dead_letters{@RELEASE@})
        instant: true

  - title: Open breakers
    id: 4
    type: stat
    gridPos: {x: 12, "y": 0, w: 4, h: 4}
    datasource: *source
    fieldConfig:
      defaults:
        unit: short
        thresholds: {mode: absolute, steps: [{color: green}]}
    targets:
      - refId: A
        expr: max(postern_open_breakers{@RELEASE@})
        instant: true

  - title: Holds
    id: 5
    type: stat
    gridPos: {x: 16, "y": 0, w: 4, h: 4}
    datasource: *source
    fieldConfig:
      defaults:
        unit: short
        thresholds: {mode: absolute, steps: [{color: green}, {color: red, value: 1}]}
    targets:
      - refId: A
        expr: max(postern_holds{@RELEASE@})
        instant: true

  - title: Oldest snapshot
    id: 6
    type: stat
    gridPos: {x: 20, "y": 0, w: 4, h: 4}
    datasource: *source
    fieldConfig:
      defaults:
        unit: s
        thresholds: {mode: absolute, steps: [{color: green}, {color: red, value: 1800}]}
    targets:
      - refId: A
        expr: max(postern_oldest_snapshot_age_seconds{@RELEASE@})
        instant: true

  - title: Events in the outbox
    id: 7
    type: timeseries
    gridPos: {x: 0, "y": 4, w: 12, h: 8}
    datasource: *source
    fieldConfig: {defaults: {unit: short, min: 0}}
    targets:
      - refId: A
        expr: max by (state) (postern_outbox_events{@RELEASE@})
        legendFormat: "{{state}}"

  - title: Unsettled deliveries
    id: 8
    type: timeseries
    gridPos: {x: 12, "y": 4, w: 12, h: 8}
    datasource: *source
    fieldConfig: {defaults: {unit: short, min: 0}}
    targets:
      - refId: A
        expr: max by (state) (postern_queue_deliveries{@RELEASE@})
        legendFormat: "{{state}}"

  - title: Events relayed
    id: 9
    type: timeseries
    gridPos: {x: 0, "y": 12, w: 12, h: 8}
    datasource: *source
    fieldConfig: {defaults: {unit: ops, min: 0}}
    targets:
      - refId: A
        expr: sum by (outcome) (rate(postern_relay_events_total{@RELEASE@}[$__rate_interval]))
        legendFormat: "{{outcome}}"

  - title: Requests to receivers
    id: 10
    type: timeseries
    gridPos: {x: 12, "y": 12, w: 12, h: 8}
    datasource: *source
    fieldConfig: {defaults: {unit: reqps, min: 0}}
    targets:
      - refId: A
        expr: sum by (outcome) (rate(postern_sender_requests_total{@RELEASE@}[$__rate_interval]))
        legendFormat: "{{outcome}}"

  - title: From fan-out to delivered
    id: 11
    type: timeseries
    gridPos: {x: 0, "y": 20, w: 12, h: 8}
    datasource: *source
    fieldConfig: {defaults: {unit: s, min: 0}}
    targets:
      - refId: A
        expr: histogram_quantile(0.5, sum by (le) (rate(postern_delivery_latency_seconds_bucket{@RELEASE@}[$__rate_interval])))
        legendFormat: "median"
      - refId: B
        expr: histogram_quantile(0.99, sum by (le) (rate(postern_delivery_latency_seconds_bucket{@RELEASE@}[$__rate_interval])))
        legendFormat: "p99"

  - title: Receivers' response time
    id: 12
    type: timeseries
    gridPos: {x: 12, "y": 20, w: 12, h: 8}
    datasource: *source
    fieldConfig: {defaults: {unit: s, min: 0}}
    targets:
      - refId: A
        expr: histogram_quantile(0.5, sum by (le) (rate(postern_sender_request_duration_seconds_bucket{@RELEASE@}[$__rate_interval])))
        legendFormat: "median"
      - refId: B
        expr: histogram_quantile(0.99, sum by (le) (rate(postern_sender_request_duration_seconds_bucket{@RELEASE@}[$__rate_interval])))
        legendFormat: "p99"

  - title: Requests in flight
    id: 13
    type: timeseries
    gridPos: {x: 0, "y": 28, w: 12, h: 8}
    datasource: *source
    fieldConfig: {defaults: {unit: short, min: 0}}
    targets:
      - refId: A
        expr: sum by (pod) (postern_sender_requests_in_flight{@RELEASE@})
        legendFormat: "{{pod}}"

  - title: Failed RPCs
    id: 14
    type: timeseries
    gridPos: {x: 12, "y": 28, w: 12, h: 8}
    datasource: *source
    fieldConfig: {defaults: {unit: reqps, min: 0}}
    targets:
      - refId: A
        expr: sum by (method, code) (rate(postern_rpc_duration_seconds_count{@RELEASE@, code!="OK"}[$__rate_interval]))
        legendFormat: "{{method}} {{code}}"

  - title: Since each chore succeeded
    id: 15
    type: timeseries
    gridPos: {x: 0, "y": 36, w: 12, h: 8}
    datasource: *source
    fieldConfig: {defaults: {unit: s, min: 0}}
    targets:
      - refId: A
        expr: time() - max by (chore) (postern_chore_last_success_timestamp_seconds{@RELEASE@} > 0)
        legendFormat: "{{chore}}"

  - title: Ready replicas
    id: 16
    type: timeseries
    gridPos: {x: 12, "y": 36, w: 12, h: 8}
    datasource: *source
    fieldConfig: {defaults: {unit: short, min: 0}}
    targets:
      - refId: A
        expr: sum by (container) (postern_ready{@RELEASE@})
        legendFormat: "{{container}}"

  - title: Oldest owed to a critical endpoint
    id: 17
    type: timeseries
    gridPos: {x: 0, "y": 44, w: 12, h: 8}
    datasource: *source
    fieldConfig: {defaults: {unit: s, min: 0}}
    targets:
      - refId: A
        expr: max(postern_critical_oldest_age_seconds{@RELEASE@})
        legendFormat: "age"

  - title: Sources that are down
    id: 18
    type: timeseries
    gridPos: {x: 12, "y": 44, w: 12, h: 8}
    datasource: *source
    fieldConfig: {defaults: {unit: short, min: 0}}
    targets:
      - refId: A
        expr: 1 - max by (source) (postern_source_up{@RELEASE@})
        legendFormat: "{{source}}"

  - title: Rows waiting in sources
    id: 19
    type: timeseries
    gridPos: {x: 0, "y": 52, w: 12, h: 8}
    datasource: *source
    fieldConfig: {defaults: {unit: short, min: 0}}
    targets:
      - refId: A
        expr: max by (source) (postern_source_backlog{@RELEASE@})
        legendFormat: "{{source}}"

  - title: Oldest in each source
    id: 20
    type: timeseries
    gridPos: {x: 12, "y": 52, w: 12, h: 8}
    datasource: *source
    fieldConfig: {defaults: {unit: s, min: 0}}
    targets:
      - refId: A
        expr: max by (source) (postern_source_oldest_age_seconds{@RELEASE@})
        legendFormat: "{{source}}"

  - title: Rows taken from sources
    id: 21
    type: timeseries
    gridPos: {x: 0, "y": 60, w: 12, h: 8}
    datasource: *source
    fieldConfig: {defaults: {unit: ops, min: 0}}
    targets:
      - refId: A
        expr: sum by (source, outcome) (rate(postern_source_rows_total{@RELEASE@}[$__rate_interval]))
        legendFormat: "{{source}} {{outcome}}"

  - title: Transformations
    id: 22
    type: timeseries
    gridPos: {x: 12, "y": 60, w: 12, h: 8}
    datasource: *source
    fieldConfig: {defaults: {unit: ops, min: 0}}
    targets:
      - refId: A
        expr: sum by (outcome) (rate(postern_transformations_total{@RELEASE@}[$__rate_interval]))
        legendFormat: "{{outcome}}"
