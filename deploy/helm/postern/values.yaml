image:
  # Build deploy/Dockerfile and push it where your cluster can pull it.
  repository: postern
  # Empty means the chart's appVersion.
  tag: ""
  # Such as sha256:…. It takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
  # The names of Secrets for the registry.
  pullSecrets: []

# What every object's name begins with. Empty means RELEASE-postern, or RELEASE if it says postern.
fullnameOverride: ""
clusterDomain: cluster.local
# The address that pods listen on. Use "[::]" in an IPv6 cluster.
listenAddress: 0.0.0.0

# Existing Secrets, which deploy/make-secrets generates. The chart never makes or changes one.
secrets:
  # Has master-key, audit-signing-key and relay-token. Back it up: no endpoint can sign without the
  # master key.
  keys: postern-keys
  # Has sender-token. It is a Secret of its own so that senders are given nothing else.
  sender: postern-sender

database:
  # An existing Secret with a libpq URL or connection string.
  url:
    secret: postern-database
    key: url
  # The same for the schema's owner, if the services run as a lesser role. Only migrations get it.
  migrationUrl:
    secret: ""
    key: url
  # An existing Secret with the server's authority, in PEM. Naming one sets sslmode=verify-full.
  ca:
    secret: ""
    key: ca.crt
  schema: postern
  # An existing ServiceAccount for the pods that use the database, such as for a cloud identity.
  serviceAccountName: ""
  # Containers, such as an authentication proxy, that start before each of those pods' own and end
  # with it. They need Kubernetes 1.29.
  sidecars: []
  # Volumes for those containers to mount.
  sidecarVolumes: []

# Other databases, whose outbox tables the relays drain. Each has the fields in docs/sources.md,
# but its URL comes from an existing Secret, which relays get whole. They follow changes to that
# Secret and to this list without a restart, unless the list names another Secret or ca.
#   sources:
#     - name: billing
#     - name: orders
#       # These are the defaults: the Secret postern-sources, and the source's name.
#       url: {secret: postern-sources, key: orders}
#       # The server's authority, in PEM. The URL must name the file, /etc/postern/source-ca/NAME.crt,
#       # in sslrootcert or ssl-ca.
#       ca: {secret: orders-ca, key: ca.crt}
#       environment: production
#       preset: debezium
#       columns: {tenant: account_id}
sources: []

# Any setting in docs/configuration.md that has no value of its own here. Each service takes those
# that apply to it. For example:
#   settings:
#     log_format: json
#     max_attempts: 20
#     retain_events: 90d
#     give_up_after: off
#     portal_kinds: http,sqs,kafka
#     portal_color: "#0f766e"
settings: {}

# Networks that endpoints marked internal may use. The NetworkPolicy admits them too.
internalCidrs: []
# Networks to treat as private although they look public, such as the cluster's pod and service
# ranges. The NetworkPolicy shuts them out too.
deniedCidrs: []
# The prefixes of the cluster's NAT64 gateway. Empty leaves the services with 64:ff9b::/96, but the
# NetworkPolicy admits only a prefix that is listed here.
nat64Cidrs: []

shutdown:
  # How long a pod goes on serving while Services and DNS stop naming it.
  delaySeconds: 5
  # The longest that it may then take. A sender waits half of this for its requests, and none
  # outlasts stranded_after, so keep it at twice that.
  graceSeconds: 120

# Each service has the same first five values, described here once.
relay:
  # Ignored under autoscaling.
  replicas: 2
  resources:
    requests: {cpu: 100m, memory: 64Mi}
    limits: {memory: 512Mi}
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 6
    # Of the CPU request.
    targetCpuPercent: 200
  # Kubernetes EnvVar objects, such as for a setting that comes from a Secret.
  extraEnv: []
  # The most database connections that one replica opens.
  poolSize: 8
  # It has gRPC on 7451 and HTTP on 7457. settings.relay_http_listen moves the second, and "" closes it.
  service:
    type: ClusterIP
    annotations: {}

dispatcher:
  replicas: 2
  # The limit also covers up to three sandboxes. Customers' code can make each take about 120 MiB,
  # and your schemas up to 192 MiB more.
  resources:
    requests: {cpu: 200m, memory: 128Mi}
    limits: {memory: 1Gi}
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 6
    targetCpuPercent: 200
  extraEnv: []
  poolSize: 8
  # How long a new dispatcher is ready before an old one stops. Clients must be able to find it by
  # then, and CoreDNS caches an answer for 30 seconds.
  minReadySeconds: 35
  # The Service NAME-consumer, for your pull listeners. Relays and senders use the same port, with
  # their tokens, so keep it off the internet.
  service:
    type: ClusterIP
    annotations: {}

sender:
  replicas: 2
  # Each busy broker endpoint takes memory and threads, up to settings.sender_max_brokers of them.
  resources:
    requests: {cpu: 200m, memory: 128Mi}
    limits: {memory: 1Gi}
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 10
    targetCpuPercent: 200
  extraEnv: []
  # An existing ConfigMap of authorities to trust for receivers, in place of the system's.
  caBundle:
    configMap: ""
    key: ca.crt

sweeper:
  replicas: 2
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 512Mi}
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 3
    targetCpuPercent: 200
  extraEnv: []
  poolSize: 4

admin:
  replicas: 2
  # It has sandboxes as the dispatcher does, for previews and checks.
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 768Mi}
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 4
    targetCpuPercent: 200
  extraEnv: []
  poolSize: 4
  service:
    type: ClusterIP
    annotations: {}

# The Job that runs `postern migrate` before an install or an upgrade.
migrations:
  # Turn it off only if something else migrates first.
  enabled: true
  # Makes the schema even under a publication FOR ALL TABLES. docs/database.md says what follows.
  despitePublication: false
  # Over pods.annotations, such as to keep out a mesh's sidecar that would never exit.
  podAnnotations: {}
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 256Mi}

# For every pod.
pods:
  labels: {}
  annotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  # Node labels over which each service's replicas are spread, where there is room.
  spreadOver: [topology.kubernetes.io/zone, kubernetes.io/hostname]

disruptionBudget:
  enabled: true
  # For each service. A number or a percentage.
  maxUnavailable: 1

# TLS for gRPC, the console and metrics. The Secrets have tls.crt, tls.key and ca.crt, as
# cert-manager writes them. docs/deploy.md lists the names that the certificates need.
tls:
  enabled: false
  secret: postern-tls
  # Senders have a certificate of their own, so that one cannot pose as the dispatcher.
  senderSecret: postern-sender-tls
  # Whether every client must show a certificate from ca.crt.
  mutual: false

# Confines senders to the dispatcher, DNS, public addresses and internalCidrs.
networkPolicy:
  enabled: false
  # The peers that answer DNS. With NodeLocal DNSCache, add its address as an ipBlock.
  dns:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: kube-system}
      podSelector:
        matchLabels: {k8s-app: kube-dns}
  # Empty admits every TCP port of those addresses. A list admits only the usual ports of its kinds:
  # 80 and 443 for http, audit-stream, sqs, sns, eventbridge and s3; 9092 to 9096 for kafka; 5671 and
  # 5672 for rabbitmq; and 25, 465 and 587 for email.
  kinds: []
  # Ports to admit beside those of the kinds.
  extraPorts: []
  # Further egress rules, such as for a proxy.
  extraEgress: []

# Dispatchers export spans for events that have a sampled traceparent.
tracing:
  # An OTLP/HTTP collector, such as http://collector.monitoring:4318. Empty means none.
  url: ""
  # An existing Secret with the collector's headers, as name=value between commas.
  headers:
    secret: ""
    key: headers

console:
  # The origin that portal links begin with, such as https://hooks.example.com. Empty means the
  # Ingress's host, with https if it has a tlsSecret; or, with no Ingress, a port-forward to 7450.
  url: ""
  # The origins of your own pages that may show the portal in a frame.
  portalOrigins: []

# Exposes the admin service's HTTP port: the console, the portal, and every public call as JSON. It
# does not expose gRPC.
ingress:
  enabled: false
  host: ""
  className: ""
  annotations: {}
  # The Secret with the host's certificate.
  tlsSecret: ""
  # The networks of the controller's pods, and of any load balancer before them. The audit log
  # believes their X-Forwarded-For. This applies to a proxy of your own too.
  trustedProxies: []

# The first two need the Prometheus Operator. The labels are those that it, or Grafana's
# sidecar, selects by.
monitoring:
  serviceMonitor:
    enabled: false
    labels: {}
    interval: 30s
  alerts:
    enabled: false
    labels: {}
    # Where your copy of docs/operations.md can be read. Each alert links to a section of it.
    runbookUrl: ""
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}
