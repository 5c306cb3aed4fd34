apiVersion: v1
kind: Service
metadata: {{- include "server.metadata" . | nindent 2 }}
spec:
  selector: {{- include "server.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 7420, targetPort: http}
    - {name: metrics, port: 9090, targetPort: metrics}
