{{/*
The ipBlocks that a sender may reach, as a JSON list. They hold what the address guard calls
public, and internalCidrs. Takes $.
*/}}
{{- define "postern.receiverBlocks" -}}
{{- $closed4 := list
  "0.0.0.0/8" "10.0.0.0/8" "100.64.0.0/10" "127.0.0.0/8" "168.63.129.16/32" "169.254.0.0/16"
  "172.16.0.0/12" "192.0.0.0/24" "192.0.2.0/24" "192.88.99.0/24" "192.168.0.0/16" "198.18.0.0/15"
  "198.51.100.0/24" "203.0.113.0/24" "224.0.0.0/4" "240.0.0.0/4" }}
{{- $closed6 := list "2001::/23" "2001:db8::/32" "2002::/16" "3fff::/20" }}
{{- $prefixes := .Values.nat64Cidrs | default list }}
{{- range concat (.Values.deniedCidrs | default list) $prefixes }}
{{- if not (contains ":" .) }}
{{- $closed4 = append $closed4 . }}
{{- else if regexMatch "^[23][0-9a-fA-F]{3}:" . }}
{{- /* Kubernetes refuses an exception that is outside its block, 2000::/3. */}}
{{- $closed6 = append $closed6 . }}
{{- end }}
{{- end }}
{{- $blocks := list
  (dict "cidr" "0.0.0.0/0" "except" (uniq $closed4))
  (dict "cidr" "2000::/3" "except" (uniq $closed6)) }}
{{- range $prefix := $prefixes }}
{{- $closed := list }}
{{- range uniq $closed4 }}
{{- $closed = append $closed (include "postern.behindNat64" (list $prefix .)) }}
{{- end }}
{{- $blocks = append $blocks (dict "cidr" $prefix "except" $closed) }}
{{- end }}
{{- range $cidr := .Values.internalCidrs }}
{{- $blocks = append $blocks (dict "cidr" $cidr) }}
{{- if not (contains ":" $cidr) }}
{{- range $prefixes }}
{{- $blocks = append $blocks (dict "cidr" (include "postern.behindNat64" (list . $cidr))) }}
{{- end }}
{{- end }}
{{- end }}
{{- toJson $blocks }}
{{- end }}

{{/* The ports that a sender may reach in those blocks, as a JSON list. Takes $. */}}
{{- define "postern.receiverPorts" -}}
{{- $web := list 80 443 }}
{{- $usual := dict
  "http" $web "audit-stream" $web "sqs" $web "sns" $web "eventbridge" $web "s3" $web
  "kafka" (list 9092 9093 9094 9095 9096) "rabbitmq" (list 5671 5672) "email" (list 25 465 587) }}
{{- $numbers := list }}
{{- range .Values.networkPolicy.kinds }}
{{- $numbers = concat $numbers (get $usual .) }}
{{- end }}
{{- $ports := list }}
{{- range concat $numbers (.Values.networkPolicy.extraPorts | default list) }}
{{- $ports = append $ports (dict "protocol" "TCP" "port" (int .)) }}
{{- end }}
{{- uniq $ports | default (list (dict "protocol" "TCP")) | toJson }}
{{- end }}

{{/* An IPv4 network as a NAT64 prefix embeds it, by RFC 6052. Takes (list PREFIX NETWORK). */}}
{{- define "postern.behindNat64" -}}
{{- $prefix := splitList "/" (first .) }}
{{- $network := splitList "/" (last .) }}
{{- $start := atoi (last $prefix) }}
{{- $length := add $start (atoi (last $network)) }}
{{- $digits := include "postern.ipv6Digits" (first $prefix) | trunc (int (div $start 4)) }}
{{- range splitList "." (first $network) }}
{{- $digits = printf "%s%02x" $digits (atoi .) }}
{{- end }}
{{- /* The IPv4 address steps over bits 64 to 71. */}}
{{- if and (le $start 64) (gt $length 64) }}
{{- $digits = printf "%s00%s" (trunc 16 $digits) (substr 16 32 $digits) }}
{{- $length = add $length 8 }}
{{- end }}
{{- $groups := list }}
{{- range regexFindAll "...." (print $digits (repeat 32 "0")) 8 }}
{{- $groups = append $groups (regexReplaceAll "^0{1,3}" . "") }}
{{- end }}
{{- regexReplaceAll "^(.*?)(:0){2,}(:|$)(.*)$" (join ":" $groups) "${1}::${4}" }}/{{ $length }}
{{- end }}

{{/* The 32 hexadecimal digits of an IPv6 address. Takes ADDRESS. */}}
{{- define "postern.ipv6Digits" -}}
{{- $halves := list }}
{{- range splitList "::" (lower .) }}
{{- $digits := "" }}
{{- range compact (splitList ":" .) }}
{{- $digits = print $digits (print "000" . | trunc -4) }}
{{- end }}
{{- $halves = append $halves $digits }}
{{- end }}
{{- join (repeat (int (sub 32 (len (join "" $halves)))) "0") $halves }}
{{- end }}
