{{- if .Values.healthRules }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "collector.name" . }}-health-rules
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "collector.labels" . | nindent 4 }}
data: {{- include "collector.healthRules" . | trim | nindent 2 }}
{{- end }}
