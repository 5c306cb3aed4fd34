# The route is what fails, and the Gateway is what was edited.
symptom: tickets/booking
cause: Gateway/tickets/partners
given:
- {by: installer, create: {apiVersion: gateway.networking.k8s.io/v1, kind: GatewayClass, metadata: {name: proxy}}}
- by: installer
  create:
    apiVersion: gateway.networking.k8s.io/v1
    kind: Gateway
    metadata: {name: partners, namespace: tickets}
    spec: {gatewayClassName: proxy, listeners: [{name: web, hostname: partners.example.org, port: 80, protocol: HTTP}]}
- by: installer
  create:
    apiVersion: gateway.networking.k8s.io/v1
    kind: HTTPRoute
    metadata: {name: partner-api, namespace: tickets}
    spec: {parentRefs: [{name: partners}], hostnames: [partners.example.org], rules: [{backendRefs: [{name: booking, port: 80}]}]}
    status: {parents: [{conditions: [{type: Accepted, status: "True"}]}]}
edits:
- object: Gateway/tickets/partners
  by: kubectl-edit
  patch: {spec: {gatewayClassName: proxy, listeners: [{name: web, hostname: partner.example.org, port: 80, protocol: HTTP}]}}
- object: HTTPRoute/tickets/partner-api
  patch: {status: {parents: [{conditions: [{type: Accepted, status: "False", reason: NoMatchingListenerHostname, lastTransitionTime: "2026-03-01T11:41:00Z"}]}]}}
