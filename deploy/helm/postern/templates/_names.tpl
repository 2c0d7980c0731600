{{/* A list, in JSON. Read it with fromJsonArray. */}}
{{- define "postern.services" -}}
["relay", "dispatcher", "sender", "sweeper", "admin"]
{{- end }}

{{/* An object, in JSON. Each service's gRPC port is under its name. */}}
{{- define "postern.ports" -}}
{"http": 7450, "relay": 7451, "dispatcher": 7452, "sender": 7453, "sweeper": 7454, "admin": 7455, "relayHttp": 7457, "probes": 7459, "metrics": 9464}
{{- end }}

{{/* Cut to leave room, in a name's 63 characters, for the longest suffix. */}}
{{- define "postern.name" -}}
{{- $release := .Release.Name | replace "." "-" }}
{{- $name := ternary $release (printf "%s-postern" $release) (contains "postern" $release) }}
{{- .Values.fullnameOverride | default $name | trunc 48 | trimSuffix "-" }}
{{- end }}

{{/* Where a browser finds the console and the portal. */}}
{{- define "postern.consoleUrl" -}}
{{- with .Values }}
{{- if .console.url }}{{ .console.url }}
{{- else if .ingress.enabled }}{{ ternary "http" "https" (empty .ingress.tlsSecret) }}://{{ .ingress.host }}
{{- else }}{{ ternary "https" "http" .tls.enabled }}://127.0.0.1:{{ (include "postern.ports" . | fromJson).http }}
{{- end }}
{{- end }}
{{- end }}

{{/* The address at which the relay takes HTTP calls, or nothing. */}}
{{- define "postern.relayHttpListen" -}}
{{- $default := printf "%s:%v" .Values.listenAddress (include "postern.ports" . | fromJson).relayHttp }}
{{- dig "relay_http_listen" $default (.Values.settings | default dict) }}
{{- end }}

{{/* From here on, templates take (list $ COMPONENT). */}}

{{/* A service's HTTP port, or nothing. */}}
{{- define "postern.httpPort" -}}
{{- if eq (last .) "admin" }}{{ (include "postern.ports" . | fromJson).http }}
{{- else if eq (last .) "relay" }}{{ include "postern.relayHttpListen" (first .) | splitList ":" | last }}
{{- end }}
{{- end }}

{{- define "postern.host" -}}
{{- $ := first . }}
{{- include "postern.name" $ }}-{{ last . }}.{{ $.Release.Namespace }}.svc.{{ $.Values.clusterDomain }}
{{- end }}

{{- define "postern.address" -}}
{{ include "postern.host" . }}:{{ get (include "postern.ports" . | fromJson) (last .) }}
{{- end }}

{{- define "postern.selector" -}}
app.kubernetes.io/name: postern
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "postern.labels" -}}
{{- $ := first . }}
{{- include "postern.selector" . }}
app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $.Release.Service }}
helm.sh/chart: {{ printf "%s-%s" $.Chart.Name $.Chart.Version | replace "+" "_" | trunc 63 | quote }}
{{- end }}

{{/* Ends with the labels, so that the caller can add to them. */}}
{{- define "postern.metadata" -}}
{{- $ := first . -}}
name: {{ include "postern.name" $ }}-{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "postern.labels" . | nindent 2 }}
{{- end }}
