{{- /* Values that pass the schema one by one, but are unsafe together. */}}
{{- if regexMatch "^[0-9]" (include "postern.name" .) }}
{{- fail "release name: a Service's name cannot begin with a digit; choose another, or set fullnameOverride" }}
{{- end }}
{{- $relayHttp := include "postern.httpPort" (list $ "relay") | int }}
{{- $ports := include "postern.ports" . | fromJson }}
{{- if or (gt $relayHttp 65535) (has $relayHttp (list (int $ports.relay) (int $ports.probes) (int $ports.metrics))) }}
{{- fail "settings.relay_http_listen: needs a port up to 65535 that the relay has no other use for" }}
{{- end }}
{{- with .Values }}
{{- if and .tls.mutual (not .tls.enabled) }}
{{- fail "tls.mutual: needs tls.enabled" }}
{{- end }}
{{- if and .ingress.enabled (contains "*" (.ingress.host | default "")) (not .console.url) }}
{{- fail "console.url: is required when ingress.host is a wildcard, which no link can name" }}
{{- end }}
{{- if and .networkPolicy.extraPorts (not .networkPolicy.kinds) }}
{{- fail "networkPolicy.extraPorts: needs networkPolicy.kinds, without which every port is admitted" }}
{{- end }}
{{- if and ((.tracing).headers).secret (not .tracing.url) }}
{{- fail "tracing.headers: needs tracing.url" }}
{{- end }}
{{- if eq .tls.secret .tls.senderSecret }}
{{- fail "tls.senderSecret: must differ from tls.secret, or a sender could pose as the dispatcher" }}
{{- end }}
{{- if has .secrets.sender (list .secrets.keys .database.url.secret .database.migrationUrl.secret) }}
{{- fail "secrets.sender: must be a Secret of its own, apart from the keys and the database's" }}
{{- end }}
{{- end }}
