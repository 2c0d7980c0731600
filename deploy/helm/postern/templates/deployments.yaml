{{- $ports := include "postern.ports" . | fromJson }}
{{- range $service := include "postern.services" . | fromJsonArray }}
{{- $this := list $ $service }}
{{- $values := get $.Values $service }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "postern.metadata" $this | nindent 2 }}
spec:
  {{- if not $values.autoscaling.enabled }}
  replicas: {{ int $values.replicas }}
  {{- end }}
  {{- with $values.minReadySeconds }}
  minReadySeconds: {{ int . }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "postern.selector" $this | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "postern.podLabels" $this | nindent 8 }}
      {{- with $.Values.pods.annotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      {{- include "postern.podSpec" $this | nindent 6 }}
      {{- /* The service gives up by itself before the kubelet would kill it. */}}
      terminationGracePeriodSeconds: {{ add $.Values.shutdown.delaySeconds $.Values.shutdown.graceSeconds 5 }}
      {{- with $.Values.pods.spreadOver }}
      topologySpreadConstraints:
        {{- range . }}
        - topologyKey: {{ quote . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "postern.selector" $this | nindent 14 }}
        {{- end }}
      {{- end }}
      containers:
        - {{- include "postern.container" $this | nindent 10 }}
          command: [postern-{{ $service }}]
          args:
            {{- include "postern.args" $this | nindent 12 }}
          env:
            {{- include "postern.env" $this | trim | nindent 12 }}
          ports:
            - {name: grpc, containerPort: {{ get $ports $service }}}
            - {name: metrics, containerPort: {{ $ports.metrics }}}
            {{- with include "postern.httpPort" $this }}
            - {name: http, containerPort: {{ . }}}
            {{- end }}
          {{- $live := dict "grpc" (dict "port" (get $ports $service) "service" "liveness") }}
          {{- $ready := dict "grpc" (dict "port" (get $ports $service)) }}
          {{- if $.Values.tls.enabled }}
          {{- /* The kubelet's gRPC probes cannot speak TLS. */}}
          {{- $live = dict "httpGet" (dict "port" $ports.probes "path" "/livez") }}
          {{- $ready = dict "httpGet" (dict "port" $ports.probes "path" "/readyz") }}
          {{- end }}
          livenessProbe:
            {{- toYaml $live | nindent 12 }}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            {{- toYaml $ready | nindent 12 }}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            preStop:
              exec:
                command: [sleep, "{{ int $.Values.shutdown.delaySeconds }}"]
          resources:
            {{- toYaml $values.resources | nindent 12 }}
{{- end }}
