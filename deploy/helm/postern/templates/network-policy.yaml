{{- if .Values.networkPolicy.enabled }}
{{- $ports := include "postern.ports" . | fromJson }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "postern.metadata" (list $ "sender") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "postern.selector" (list $ "sender") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* A pod's own node can always reach it, so probes need no rule. */}}
  ingress:
    - ports: [{port: {{ $ports.metrics }}}]
  egress:
    - to:
        - podSelector:
            matchLabels:
              {{- include "postern.selector" (list $ "dispatcher") | nindent 14 }}
      ports: [{port: {{ $ports.dispatcher }}}]
    - to: {{ toJson .Values.networkPolicy.dns }}
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to:
        {{- range include "postern.receiverBlocks" $ | fromJsonArray }}
        - ipBlock: {{- toYaml . | nindent 12 }}
        {{- end }}
      ports: {{ include "postern.receiverPorts" $ }}
    {{- range .Values.networkPolicy.extraEgress }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
