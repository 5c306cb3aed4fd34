apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "collector.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "collector.labels" . | nindent 4 }}
spec:
  replicas: 1
  # Two collectors of one cluster would do no harm, but each push would undo the other's base.
  strategy:
    type: Recreate
  selector:
    matchLabels: {{- include "collector.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "collector.labels" . | nindent 8 }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- $annotations := .Values.podAnnotations | default dict | deepCopy }}
      {{- if .Values.healthRules }}
      {{- /* Rules are read at the start. */}}
      {{- $_ := include "collector.healthRules" . | sha256sum | set $annotations "checksum/health-rules" }}
      {{- end }}
      {{- with $annotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "collector.serviceAccount" . }}
      # A Service called "rollcall" would otherwise set ROLLCALL_* variables.
      enableServiceLinks: false
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: collector
          {{- with .Values.image }}
          image: "{{ required "set image.repository to where you pushed the collector's image" .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}"
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          args:
            - {{ required "set cluster to this cluster's name in Rollcall" .Values.cluster | print "--cluster=" | include "collector.argument" }}
            - {{ required "set environment, such as prod or staging" .Values.environment | print "--environment=" | include "collector.argument" }}
            - {{ include "collector.server" . | print "--server=" | include "collector.argument" }}
            - --token-file=/etc/rollcall/token/token
            - --interval={{ .Values.interval }}
            - --listen=:8080
            {{- if .Values.allowHTTP }}
            - --allow-http
            {{- else if hasPrefix "http://" .Values.server }}
            {{- fail "server is plain HTTP, which shows the token to the network: use https://, or set allowHTTP" }}
            {{- end }}
            {{- if .Values.digestKey.existingSecret }}
            - --digest-key-file=/etc/rollcall/digest-key/key
            {{- end }}
            {{- if .Values.serverCA.existingConfigMap }}
            - --server-ca-file=/etc/rollcall/server-ca/ca.crt
            {{- end }}
            {{- range .Values.namespaces }}
            - --namespace={{ . }}
            {{- end }}
            {{- if not .Values.readSecrets }}
            - --no-secrets
            {{- end }}
            {{- $alertmanager := .Values.alertmanager | default dict }}
            {{- if and (not $alertmanager.url) (or $alertmanager.matchers $alertmanager.existingSecret) }}
            {{- fail "set alertmanager.url" }}
            {{- else if and $alertmanager.url (not $alertmanager.existingSecret) }}
            - {{ print "--alertmanager=" $alertmanager.url | include "collector.argument" }}
            {{- end }}
            {{- range $alertmanager.matchers }}
            - {{ print "--alertmanager-matcher=" . | include "collector.argument" }}
            {{- end }}
            {{- if .Values.cves }}
            - --cves
            {{- end }}
            {{- if .Values.healthRules }}
            - --health-rules=/etc/rollcall/health-rules
            {{- end }}
            {{- if .Values.manifests }}
            - --manifests
            {{- end }}
            {{- with .Values.serviceLabel }}
            - {{ print "--service-label=" . | include "collector.argument" }}
            {{- end }}
            {{- range .Values.aliases }}
            - {{ print "--alias=" . | include "collector.argument" }}
            {{- end }}
            {{- range $name, $template := .Values.logLinks }}
            - {{ print "--log-link=" $name "=" $template | include "collector.argument" }}
            {{- end }}
          env:
            {{- if .Values.resources | default dict | dig "limits" "memory" "" }}
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef:
                  resource: limits.memory
            {{- end }}
            {{- with $alertmanager.existingSecret }}
            - name: ROLLCALL_ALERTMANAGER
              valueFrom:
                secretKeyRef: {name: {{ quote . }}, key: url}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: http
              containerPort: 8080
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 30
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: token, mountPath: /etc/rollcall/token, readOnly: true}
            {{- if .Values.digestKey.existingSecret }}
            - {name: digest-key, mountPath: /etc/rollcall/digest-key, readOnly: true}
            {{- end }}
            {{- if .Values.serverCA.existingConfigMap }}
            - {name: server-ca, mountPath: /etc/rollcall/server-ca, readOnly: true}
            {{- end }}
            {{- if .Values.healthRules }}
            - {name: health-rules, mountPath: /etc/rollcall/health-rules, readOnly: true}
            {{- end }}
      volumes:
        {{- if .Values.healthRules }}
        - name: health-rules
          configMap:
            name: {{ include "collector.name" . }}-health-rules
        {{- end }}
        - name: token
          secret:
            secretName: {{ required "set token.existingSecret to a Secret that holds an ingest:write token" .Values.token.existingSecret | quote }}
            items:
              - {key: {{ quote .Values.token.key }}, path: token}
        {{- with .Values.digestKey.existingSecret }}
        - name: digest-key
          secret:
            secretName: {{ quote . }}
            items:
              - {key: {{ quote $.Values.digestKey.key }}, path: key}
        {{- end }}
        {{- with .Values.serverCA.existingConfigMap }}
        - name: server-ca
          configMap:
            name: {{ quote . }}
            items:
              - {key: {{ quote $.Values.serverCA.key }}, path: ca.crt}
        {{- end }}
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
