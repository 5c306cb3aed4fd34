apiVersion: apps/v1
kind: Deployment
metadata: {{- include "server.metadata" . | nindent 2 }}
spec:
  # The store is one file on one volume.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "server.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{ merge (include "server.selector" . | fromYaml) .Values.podLabels | toJson }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      automountServiceAccountToken: false
      # A Service called "rollcall" would otherwise set ROLLCALL_* variables.
      enableServiceLinks: false
      securityContext: {{ toJson .Values.podSecurityContext }}
      containers:
        - name: rollcall
          {{- $repository := required "set image.repository to where you pushed the image that `scripts/build server` makes" .Values.image.repository }}
          {{- $version := ternary (print "@" .Values.image.digest) (print ":" (.Values.image.tag | default .Chart.AppVersion)) (ne .Values.image.digest "") }}
          image: {{ print $repository $version | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --listen=:7420
            - --metrics-listen=:9090
            {{- with include "server.publicURL" . }}
            - {{ print "--public-url=" . | include "server.argument" }}
            {{- end }}
            {{- if .Values.oidc }}
            - --oauth=true
            {{- end }}
            {{- range $name, $value := .Values.oidc }}
            - {{ print "--oidc-" (kebabcase $name) "=" $value | include "server.argument" }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            # As a variable, it also holds for the commands that kubectl exec runs.
            - {name: ROLLCALL_DATA, value: /data}
            {{- if .Values.resources | default dict | dig "limits" "memory" "" }}
            - {name: GOMEMLIMIT, valueFrom: {resourceFieldRef: {resource: limits.memory}}}
            {{- end }}
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: http, containerPort: 7420}
            - {name: metrics, containerPort: 9090}
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 2, failureThreshold: 150}
          readinessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 10, timeoutSeconds: 5}
          livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 30, timeoutSeconds: 10}
          resources: {{ toJson .Values.resources }}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            runAsNonRoot: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default (include "server.name" .) | quote }}
        # For SQLite's temporary files.
        - {name: tmp, emptyDir: {}}
      {{- range $field, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- if $value }}
      {{ $field }}: {{ toJson $value }}
      {{- end }}
      {{- end }}
