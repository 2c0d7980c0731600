{{- /*
Running relays read this again, so no rollout would stop at a mistake in it, and only a later
restart would fail. Hence the checks, which are those of the relay that the schema cannot make.
*/}}
{{- with .Values.sources }}
{{- $entries := list }}
{{- $names := dict }}
{{- $tables := dict }}
{{- $others := list $.Values.secrets.keys $.Values.secrets.sender $.Values.tls.senderSecret }}
{{- $others = concat $others (list $.Values.database.migrationUrl.secret $.Values.database.ca.secret) }}
{{- range . }}
{{- $url := include "postern.sourceUrl" . | fromJson }}
{{- $columns := .columns | default dict }}
{{- $table := list $url.secret $url.key (.table | default .preset) | toJson }}
{{- $fault := "" }}
{{- if hasKey $names .name }}
{{- $fault = "name: is used twice" }}
{{- else if has $url.secret $others }}
{{- $fault = "url.secret: relays get all of its keys, so it must not be one with Postern's keys, the senders', the owner's URL or database.ca" }}
{{- else if and $columns (not .preset) (not (and .table $columns.id $columns.type $columns.payload)) }}
{{- $fault = "columns: with no preset it needs id, type and payload, and a table beside it" }}
{{- else if and $columns.ordering_key (not $columns.order) }}
{{- $fault = "columns.ordering_key: needs columns.order" }}
{{- else if hasKey $tables $table }}
{{- $fault = printf "has the url and table of %s" (get $tables $table) }}
{{- end }}
{{- if $fault }}{{ fail (printf "sources: %s: %s" .name $fault) }}{{ end }}
{{- $_ := set $names .name true }}
{{- $_ := set $tables $table .name }}
{{- $entries = append $entries (set (omit . "url" "ca") "url_file" (printf "/etc/postern/%s/%s" $url.volume $url.key)) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "postern.metadata" (list $ "sources") | nindent 2 }}
data:
  sources.json: |
    {{- toPrettyJson $entries | nindent 4 }}
{{- end }}
