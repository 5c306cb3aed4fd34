# A ticket office in good order. Each incident starts from it. Pods, ReplicaSets and endpoints are left to the controllers.
{{define "app"}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{.Name}}, namespace: {{.Namespace}}}
---
apiVersion: v1
kind: Secret
metadata: {name: {{.Name}}-keys, namespace: {{.Namespace}}}
data: {signing-key: Zmlyc3Qtc2lnbmluZy1rZXk=}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{.Name}}-settings, namespace: {{.Namespace}}}
data: {LOG_LEVEL: info, POOL_SIZE: "20"}
---
apiVersion: v1
kind: Service
metadata: {name: {{.Name}}, namespace: {{.Namespace}}, labels: {k8s-app: {{.Name}}}}
spec: {selector: {app: {{.Name}}}, ports: [{name: http, port: 80, targetPort: 8080, protocol: TCP}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{.Name}}, namespace: {{.Namespace}}, labels: {app: {{.Name}}}}
spec:
  replicas: 2
  selector: {matchLabels: {app: {{.Name}}}}
  template:
    metadata: {labels: {app: {{.Name}}}}
    spec:
      serviceAccountName: {{.Name}}
      nodeSelector: {pool: {{if eq .Name "render"}}graphics{{else}}general{{end}}}
      containers:
      - name: main
        image: images.example.org/{{.Name}}:1.0.0
        ports: [{name: http, containerPort: 8080, protocol: TCP}]
        resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 256Mi}}
        livenessProbe: {httpGet: {path: /alive, port: 8080}, timeoutSeconds: 5}
        envFrom: [{configMapRef: {name: {{.Name}}-settings}}]
        env:
        - {name: SIGNING_KEY, valueFrom: {secretKeyRef: {name: {{.Name}}-keys, key: signing-key}}}
        {{- range $i, $address := .Calls}}
        - {name: UPSTREAM_{{$i}}, value: "{{$address}}"}
        {{- end}}
{{- end}}
{{- range $namespace := list "edge" "tickets" "money" "stores" "platform" "kube-system"}}
---
apiVersion: v1
kind: Namespace
metadata: {name: {{$namespace}}, labels: {kubernetes.io/metadata.name: {{$namespace}}, network: trusted, team: {{$namespace}}}}
{{- end}}
{{- range $i, $pool := list "general" "general" "general" "graphics"}}
---
apiVersion: v1
kind: Node
metadata: {name: node-{{$i}}, labels: {pool: {{$pool}}, kubernetes.io/hostname: node-{{$i}}, topology.kubernetes.io/zone: zone-{{$i}}}}
status:
  allocatable: {cpu: "16", memory: 64Gi, pods: "110"}
  conditions: [{type: Ready, status: "True"}]
{{- end}}
{{template "app" app "edge" "portal" "http://booking.tickets.svc.cluster.local" "http://render.tickets:80/v1"}}
{{template "app" app "tickets" "booking" "seats:80" "http://ledger.money.svc/entries"}}
{{template "app" app "tickets" "seats" "redis://cache.stores.svc:80/0"}}
{{template "app" app "tickets" "render"}}
{{template "app" app "tickets" "reminders"}}
{{template "app" app "money" "ledger"}}
{{template "app" app "stores" "cache"}}
{{template "app" app "platform" "gatekeeper"}}
{{template "app" app "platform" "cert-manager"}}
{{template "app" app "kube-system" "kube-dns"}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: kube-dns-settings, namespace: kube-system}
data:
  Corefile: |
    .:53 {
        kubernetes cluster.local in-addr.arpa
        forward . /etc/resolv.conf
    }
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: public}
spec: {controller: example.org/proxy}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: front-door, namespace: edge}
spec:
  ingressClassName: public
  tls: [{hosts: [tickets.example.org], secretName: front-door-tls}]
  rules:
  - host: tickets.example.org
    http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: portal, port: {number: 80}}}}]}
status: {loadBalancer: {ingress: [{hostname: balancer.example.org}]}}
---
apiVersion: v1
kind: Secret
metadata: {name: front-door-tls, namespace: edge}
data: {tls.crt: "", tls.key: ""}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: front-door, namespace: edge}
spec: {secretName: front-door-tls, dnsNames: [tickets.example.org], issuerRef: {kind: ClusterIssuer, name: acme}}
status: {notAfter: "2099-01-01T00:00:00Z", conditions: [{type: Ready, status: "True", reason: Ready}]}
---
apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata: {name: acme}
status: {conditions: [{type: Ready, status: "True", reason: ACMEAccountRegistered}]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: closed, namespace: money}
spec: {podSelector: {}, policyTypes: [Ingress]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: open-to-booking, namespace: money}
spec:
  podSelector: {matchLabels: {app: ledger}}
  policyTypes: [Ingress]
  ingress:
  - from: [{namespaceSelector: {matchLabels: {network: trusted}}, podSelector: {matchLabels: {app: booking}}}]
    ports: [{port: http, protocol: TCP}]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: allowance, namespace: tickets}
spec: {hard: {pods: "40"}}
status: {hard: {pods: "40"}, used: {pods: "8"}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: bounds, namespace: tickets}
spec: {limits: [{type: Container, max: {memory: 2Gi}}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: leases, namespace: tickets}
rules: [{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, update]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reminders-leases, namespace: tickets}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: leases}
subjects: [{kind: ServiceAccount, name: reminders, namespace: tickets}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: portal, namespace: edge}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: portal}, minReplicas: 1, maxReplicas: 12}
status: {currentReplicas: 2, desiredReplicas: 2, conditions: [{type: AbleToScale, status: "True", reason: ReadyForNewScale}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: house-rules}
webhooks:
- name: pods.rules.example.org
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Fail
  timeoutSeconds: 1
  clientConfig: {service: {name: gatekeeper, namespace: platform, port: 80}}
  namespaceSelector: {matchLabels: {inspected: "yes"}}
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
