{{- with .Values.networkPolicy }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "server.metadata" $ | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "server.selector" $ | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - {ports: [{port: 7420}], from: {{ toJson .http.from }}}
    {{- with .metrics.from }}
    - {ports: [{port: 9090}], from: {{ toJson . }}}
    {{- end }}
  egress:
    {{- with $.Values.oidc.issuer }}
    # To any address: not every cluster has its DNS in pods, and a provider's addresses change.
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - ports: [{port: {{ regexFind ":[0-9]+$" (urlParse .).host | trimPrefix ":" | default "443" }}}]
    {{- end }}
    {{- range .extraEgress }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
{{- end }}
