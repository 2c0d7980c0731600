{{- $ports := include "postern.ports" . | fromJson }}
{{- $secure := .Values.tls.enabled }}
{{- range $name, $service := dict "relay" "relay" "consumer" "dispatcher" "admin" "admin" }}
{{- $values := (get $.Values $service).service }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "postern.metadata" (list $ $name) | nindent 2 }}
  {{- with $values.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  type: {{ $values.type }}
  selector:
    {{- include "postern.selector" (list $ $service) | nindent 4 }}
  ports:
    - name: grpc
      port: {{ get $ports $service }}
      targetPort: grpc
      appProtocol: {{ ternary "tls" "grpc" $secure }}
    {{- with include "postern.httpPort" (list $ $service) }}
    - name: http
      port: {{ . }}
      targetPort: http
      appProtocol: {{ ternary "https" "http" $secure }}
    {{- end }}
{{- end }}

{{- /*
A cluster IP balances connections, and a gRPC client makes only one. A headless Service
gives the client every replica's address, so it can balance calls.
*/}}
{{- range $name, $service := dict "dispatcher" "dispatcher" "relay-headless" "relay" }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "postern.metadata" (list $ $name) | nindent 2 }}
spec:
  clusterIP: None
  {{- if eq $service "dispatcher" }}
  {{- /* gRPC waits up to two minutes to retry a name that had no address, but a second for an address. */}}
  publishNotReadyAddresses: true
  {{- end }}
  selector:
    {{- include "postern.selector" (list $ $service) | nindent 4 }}
  ports:
    - name: grpc
      port: {{ get $ports $service }}
      targetPort: grpc
      appProtocol: {{ ternary "tls" "grpc" $secure }}
{{- end }}

{{- /* Apart from the rest, so that exposing an API does not expose metrics. */}}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "postern.metadata" (list $ "metrics") | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- omit (include "postern.selector" (list $ "metrics") | fromYaml) "app.kubernetes.io/component" | toYaml | nindent 4 }}
  ports:
    - name: metrics
      port: {{ $ports.metrics }}
      targetPort: metrics
