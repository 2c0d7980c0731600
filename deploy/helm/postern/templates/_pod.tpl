{{/* What the services' pods share with the migration's and the test's. Each takes (list $ COMPONENT). */}}

{{- define "postern.podLabels" -}}
{{ merge (include "postern.labels" . | fromYaml) ((first .).Values.pods.labels | default dict) | toYaml }}
{{- end }}

{{- define "postern.podSpec" -}}
{{- $ := first . }}
{{- $component := last . -}}
automountServiceAccountToken: false
{{- /* Service links would add variables that begin POSTERN_, as settings do. */}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
{{- range $field, $value := pick $.Values.pods "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- if $value }}
{{ $field }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- with $.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- if ne $component "sender" }}
{{- with $.Values.database.serviceAccountName }}
serviceAccountName: {{ quote . }}
{{- end }}
{{- with $.Values.database.sidecars }}
initContainers:
  {{- range . }}
  - {{ merge (dict "restartPolicy" "Always") . | toJson }}
  {{- end }}
{{- end }}
{{- end }}
{{- $volumes := ternary list ($.Values.database.sidecarVolumes | default list) (eq $component "sender") }}
{{- range $name, $source := include "postern.volumes" . | fromYaml }}
{{- $volumes = append $volumes (set $source "name" $name) }}
{{- end }}
{{- with $volumes }}
volumes:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "postern.container" -}}
{{- $image := (first .).Values.image }}
{{- $version := $image.digest | default $image.tag | default (first .).Chart.AppVersion -}}
name: {{ last . }}
image: {{ print $image.repository (ternary ":" "@" (empty $image.digest)) $version | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- with include "postern.volumes" . | fromYaml }}
volumeMounts:
  {{- range $name, $_ := . }}
  - {name: {{ $name }}, mountPath: /etc/postern/{{ $name }}, readOnly: true}
  {{- end }}
{{- end }}
{{- end }}

{{/* Volume sources by name. Each is mounted at /etc/postern/NAME. */}}
{{- define "postern.volumes" -}}
{{- $values := (first .).Values }}
{{- $sender := eq (last .) "sender" }}
{{- if and $values.tls.enabled (ne (last .) "migrate") }}
tls:
  secret:
    secretName: {{ ternary $values.tls.senderSecret $values.tls.secret $sender | quote }}
{{- end }}
{{- if and $values.database.ca.secret (not $sender) }}
{{- /* Only the one item, since such a Secret often has the authority's private key too. */}}
database:
  secret:
    secretName: {{ quote $values.database.ca.secret }}
    items: [{key: {{ quote $values.database.ca.key }}, path: ca.crt}]
{{- end }}
{{- if and $values.sender.caBundle.configMap $sender }}
receivers:
  configMap:
    name: {{ quote $values.sender.caBundle.configMap }}
    items: [{key: {{ quote $values.sender.caBundle.key }}, path: ca.crt}]
{{- end }}
{{- if and $values.sources (eq (last .) "relay") }}
{{ include "postern.sourceVolumes" (first .) }}
{{- end }}
{{- end }}
