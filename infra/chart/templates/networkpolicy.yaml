{{- with .Values.networkPolicy }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "collector.name" $ }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "collector.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "collector.selector" $ | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- with .metrics.from }}
  ingress:
    - from: {{ toJson . }}
      ports:
        - {protocol: TCP, port: http}
  {{- end }}
  egress:
    - to: {{ toJson .dns.to }}
      ports:
        {{- range .dns.ports }}
        - {protocol: UDP, port: {{ . }}}
        - {protocol: TCP, port: {{ . }}}
        {{- end }}
    {{- if not .apiServer.cilium }}
    - to: {{ toJson .apiServer.to }}
      ports:
        {{- range .apiServer.ports }}
        - {protocol: TCP, port: {{ . }}}
        {{- end }}
    {{- end }}
    - to: {{ toJson .server.to }}
      ports:
        - {protocol: TCP, port: {{ include "collector.server" $ | include "collector.port" }}}
    {{- with ($.Values.alertmanager).url }}
    - to: {{ ($.Values.networkPolicy.alertmanager).to | default list | toJson }}
      ports:
        - {protocol: TCP, port: {{ include "collector.port" . }}}
    {{- end }}
    {{- with .extraEgress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- if .apiServer.cilium }}
---
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata:
  name: {{ include "collector.name" $ }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "collector.labels" $ | nindent 4 }}
spec:
  endpointSelector:
    matchLabels: {{- include "collector.selector" $ | nindent 6 }}
  egress:
    - toEntities: [kube-apiserver]
      toPorts:
        - ports:
            {{- range .apiServer.ports }}
            - {protocol: TCP, port: {{ quote . }}}
            {{- end }}
{{- end }}
{{- end }}
{{- end }}
