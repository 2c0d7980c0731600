{{/* Where a source's URL is, as an object in JSON. Takes the source. */}}
{{- define "postern.sourceUrl" -}}
{{- $secret := dig "url" "secret" "postern-sources" . }}
{{- /* A Secret's name may be longer than a volume's, and have dots. */}}
{{- $volume := printf "source-%s-%s" ($secret | replace "." "-" | trunc 40) (sha256sum $secret | trunc 8) }}
{{- dict "secret" $secret "key" (dig "url" "key" .name .) "volume" $volume | toJson }}
{{- end }}

{{/* The relay's volumes for its sources, by name. Takes $. */}}
{{- define "postern.sourceVolumes" -}}
{{- $volumes := dict "sources" (dict "configMap" (dict "name" (printf "%s-sources" (include "postern.name" .)))) }}
{{- $authorities := list }}
{{- range $source := .Values.sources }}
{{- /* The whole Secret, so that another of its keys can be listed without replacing the pods. */}}
{{- $url := include "postern.sourceUrl" $source | fromJson }}
{{- $_ := set $volumes $url.volume (dict "secret" (dict "secretName" $url.secret)) }}
{{- with $source.ca }}
{{- /* Only the one item, since such a Secret often has the authority's private key too. */}}
{{- $item := dict "key" (.key | default "ca.crt") "path" (printf "%s.crt" $source.name) }}
{{- $authorities = append $authorities (dict "secret" (dict "name" .secret "items" (list $item))) }}
{{- end }}
{{- end }}
{{- with $authorities }}
{{- $_ := set $volumes "source-ca" (dict "projected" (dict "sources" .)) }}
{{- end }}
{{- toYaml $volumes }}
{{- end }}
