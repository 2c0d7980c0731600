{{/* A service's flags. Takes (list $ SERVICE). */}}
{{- define "postern.args" -}}
{{- $ := first . }}
{{- $service := last . }}
{{- $ports := include "postern.ports" $ | fromJson }}
{{- $any := $.Values.listenAddress -}}
- --listen={{ $any }}:{{ get $ports $service }}
- --metrics-listen={{ $any }}:{{ $ports.metrics }}
- --shutdown-grace={{ int $.Values.shutdown.graceSeconds }}s
{{- if eq $service "admin" }}
- --http-listen={{ $any }}:{{ $ports.http }}
- --console-url={{ include "postern.consoleUrl" $ }}
{{- with $.Values.console.portalOrigins }}
- --portal-origins={{ join "," . }}
{{- end }}
{{- with $.Values.ingress.trustedProxies }}
- --trusted-proxies={{ join "," . }}
{{- end }}
- --relay-address=dns:///{{ include "postern.address" (list $ "relay") }}
{{- end }}
{{- with (get $.Values $service).poolSize }}
- --database-pool-size={{ int . }}
{{- end }}
{{- if and (has $service (list "sender" "admin")) $.Values.internalCidrs }}
- --internal-cidrs={{ join "," $.Values.internalCidrs }}
{{- end }}
{{- if has $service (list "sender" "admin") }}
{{- with $.Values.deniedCidrs }}
- --denied-cidrs={{ join "," . }}
{{- end }}
{{- with $.Values.nat64Cidrs }}
- --nat64-cidrs={{ join "," . }}
{{- end }}
{{- end }}
{{- if and (eq $service "sender") $.Values.sender.caBundle.configMap }}
- --ca-bundle=/etc/postern/receivers/ca.crt
{{- end }}
{{- if has $service (list "relay" "sender" "admin") }}
- --dispatcher-address=dns:///{{ include "postern.address" (list $ "dispatcher") }}
{{- if $.Values.tls.enabled }}
- --dispatcher-ca=/etc/postern/tls/ca.crt
{{- end }}
{{- end }}
{{- if $.Values.tls.enabled }}
- --probe-listen={{ $any }}:{{ $ports.probes }}
- --tls-cert=/etc/postern/tls/tls.crt
- --tls-key=/etc/postern/tls/tls.key
{{- if $.Values.tls.mutual }}
- --tls-client-ca=/etc/postern/tls/ca.crt
{{- end }}
{{- end }}
{{- end }}

{{/* A service's variables. Takes (list $ SERVICE). */}}
{{- define "postern.env" -}}
{{- $ := first . }}
{{- $service := last . }}
{{- $secrets := $.Values.secrets }}
{{- if ne $service "sender" }}
{{ include "postern.databaseEnv" (list $ $.Values.database.url) }}
{{- end }}
{{- if has $service (list "dispatcher" "admin") }}
{{ include "postern.secretEnv" (list "POSTERN_MASTER_KEY" $secrets.keys "master-key") }}
{{- end }}
{{- if has $service (list "sweeper" "admin") }}
{{ include "postern.secretEnv" (list "POSTERN_AUDIT_SIGNING_KEY" $secrets.keys "audit-signing-key") }}
{{- end }}
{{- if has $service (list "dispatcher" "relay") }}
{{ include "postern.secretEnv" (list "POSTERN_RELAY_TOKEN" $secrets.keys "relay-token") }}
{{- end }}
{{- if has $service (list "dispatcher" "sender") }}
{{ include "postern.secretEnv" (list "POSTERN_SENDER_TOKEN" $secrets.sender "sender-token") }}
{{- end }}
{{- if eq $service "relay" }}
{{- /* Not flags, which would stop a relay whose image is pinned to the earlier release. */}}
- {name: POSTERN_RELAY_HTTP_LISTEN, value: {{ include "postern.relayHttpListen" $ | quote }}}
{{- if $.Values.sources }}
- {name: POSTERN_SOURCES, value: /etc/postern/sources/sources.json}
{{- end }}
{{- end }}
{{- $tracing := $.Values.tracing | default dict }}
{{- if and (eq $service "dispatcher") $tracing.url }}
- {name: POSTERN_OTLP_URL, value: {{ include "postern.settingText" (list $tracing.url) | quote }}}
{{- if ($tracing.headers).secret }}
{{ include "postern.secretEnv" (list "POSTERN_OTLP_HEADERS" $tracing.headers.secret $tracing.headers.key) }}
{{- end }}
{{- end }}
{{- range $name, $value := omit ($.Values.settings | default dict) "relay_http_listen" }}
- name: POSTERN_{{ upper $name }}
  value: {{ include "postern.settingText" (list $value) | quote }}
{{- end }}
{{- range (get $.Values $service).extraEnv }}
- {{ toJson . }}
{{- end }}
{{- end }}

{{/*
Undoes what YAML and Kubernetes make of a value: `off` arrives as false, 1048576 as a
float that prints with an exponent, and $(NAME) would be expanded. Takes (list VALUE).
*/}}
{{- define "postern.settingText" -}}
{{- $value := first . }}
{{- if kindIs "bool" $value }}{{ ternary "on" "off" $value }}
{{- else if kindIs "string" $value }}{{ replace "$" "$$" $value }}
{{- else }}{{ int64 $value }}
{{- end }}
{{- end }}

{{/* Takes (list $ URL), where URL has a secret and a key. */}}
{{- define "postern.databaseEnv" -}}
{{- $database := (first .).Values.database }}
{{- include "postern.secretEnv" (list "POSTERN_DATABASE_URL" (last .).secret (last .).key) }}
- {name: POSTERN_SCHEMA, value: {{ quote $database.schema }}}
{{- if $database.ca.secret }}
- {name: PGSSLMODE, value: verify-full}
- {name: PGSSLROOTCERT, value: /etc/postern/database/ca.crt}
{{- end }}
{{- end }}

{{/* Takes (list VARIABLE SECRET KEY). */}}
{{- define "postern.secretEnv" -}}
- name: {{ first . }}
  valueFrom:
    secretKeyRef: {name: {{ index . 1 | quote }}, key: {{ last . | quote }}}
{{- end }}
