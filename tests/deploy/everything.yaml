# Every option of the chart, turned on.
image:
  repository: registry.example/postern
  digest: sha256:0000000000000000000000000000000000000000000000000000000000000000
  pullSecrets: [registry]
clusterDomain: cluster.example
database:
  migrationUrl: {secret: postern-owner}
  ca: {secret: database-ca}
  serviceAccountName: database-user
  sidecars:
    - name: proxy
      image: registry.example/proxy
      volumeMounts: [{name: proxy, mountPath: /run/proxy}]
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
  sidecarVolumes: [{name: proxy, emptyDir: {}}]
sources:
  - name: billing
    url: {secret: billing.database, key: uri}
    ca: {secret: billing-ca, key: root.pem}
    environment: default
migrations:
  despitePublication: true
  podAnnotations: {example.com/note: migration}
settings:
  log_format: json
  give_up_after: off
  chore_vacuum: off
  prune_time: 04:30
  retain_answers: 2d
  sender_max_bytes: 16777216
  portal_kinds: http,kafka
  portal_color: "#0f766e"
internalCidrs: [127.0.0.1/32, "fd00:1::/64"]
deniedCidrs: [34.118.224.0/20, "2600:1f00::/56", "fd00:2::/64"]
nat64Cidrs: ["64:ff9b::/96", "2600:64:1::/48"]
shutdown: {delaySeconds: 2}
relay:
  autoscaling: {enabled: true, minReplicas: 1}
  service:
    type: NodePort
    annotations: {example.com/note: relay}
dispatcher:
  autoscaling: {enabled: true, minReplicas: 1}
  poolSize: 3
  minReadySeconds: 1
  service:
    type: NodePort
    annotations: {example.com/note: consumer}
sender:
  autoscaling: {enabled: true, minReplicas: 1}
  caBundle: {configMap: receivers-ca}
  extraEnv:
    - {name: POSTERN_LOG_LEVEL, value: debug}
sweeper:
  autoscaling: {enabled: true, minReplicas: 1}
admin:
  autoscaling: {enabled: true, minReplicas: 1}
pods:
  labels: {team: platform}
  annotations: {example.com/note: pod}
  nodeSelector: {kubernetes.io/os: linux}
  tolerations: [{key: dedicated, operator: Exists}]
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 1
          preference:
            matchExpressions: [{key: pool, operator: Exists}]
  priorityClassName: system-cluster-critical
disruptionBudget: {maxUnavailable: 50%}
tls: {enabled: true, mutual: true}
networkPolicy:
  enabled: true
  kinds: [http, kafka, rabbitmq, email]
  extraPorts: [8443]
  extraEgress:
    - to: [{podSelector: {matchLabels: {app: proxy}}}]
      ports: [{port: 3128}]
# No event of the tests has a traceparent, and no server can have this port.
tracing:
  url: http://127.0.0.1:0
  headers: {secret: collector}
console:
  portalOrigins: ["https://app.example", "https://staging.example:8443"]
ingress:
  enabled: true
  host: postern.example
  className: nginx
  annotations: {nginx.ingress.kubernetes.io/backend-protocol: HTTPS}
  tlsSecret: postern-example
  trustedProxies: [10.42.0.0/16, "fd00:42::/48"]
monitoring:
  serviceMonitor: {enabled: true, labels: {release: prometheus}}
  alerts:
    enabled: true
    labels: {release: prometheus}
    runbookUrl: https://docs.example/operations.md
  dashboard: {enabled: true}
