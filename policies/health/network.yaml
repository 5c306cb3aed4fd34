# Gateways and meshes. The generic rule knows Gateway API's conventions.
- group: gateway.networking.k8s.io
  kinds: [Gateway, GRPCRoute, HTTPRoute, TCPRoute, TLSRoute, UDPRoute, BackendTLSPolicy]
  clusterKinds: [GatewayClass]

- group: gateway.envoyproxy.io
  kinds: [BackendTrafficPolicy, ClientTrafficPolicy, SecurityPolicy, EnvoyExtensionPolicy]

# Istio writes a status only where its analysis is turned on.
- group: networking.istio.io
  kinds: [VirtualService, DestinationRule, Gateway, ServiceEntry]
  statusOptional: true
  hosts: "kind == 'VirtualService' ? spec.hosts.filter(h, h.contains('.')) : []"
  checks: &analysis
    - degraded: items(status.validationMessages).exists(m, text(m.level) == 'ERROR')
      reason: AnalysisFailed
      message: status.validationMessages.filter(m, text(m.level) == 'ERROR').map(m, text(m.type.code) + ' ' + text(m.type.name))
  references:
    # A short name is a Service of the same namespace. Other hosts may be outside the cluster.
    - type: routes
      kind: Service
      to: >-
        [items(spec.http), items(spec.tcp), items(spec.tls)].flatten().map(r, items(r.route)).flatten()
        .map(r, text(r.destination.host).split('.')).filter(h, size(h) == 1 || size(h) > 2 && h[2] == 'svc')
        .map(h, {'name': h[0], 'namespace': text(h[1])})

- group: security.istio.io
  kinds: [AuthorizationPolicy, PeerAuthentication]
  statusOptional: true
  checks: *analysis

- group: install.istio.io
  kinds: [IstioOperator]
  state: status.status
  states: {healthy: [HEALTHY], progressing: [UPDATING, RECONCILING], degraded: [ERROR, ACTION_REQUIRED], unknown: [NONE]}

- group: sailoperator.io
  clusterKinds: [Istio, IstioCNI]

- group: kiali.io
  kinds: [Kiali]
  checks:
    - degraded: isTrue('Failure')
      condition: Failure
    - healthy: reason('Running') == 'Successful' || isTrue('Successful')
    - progressing: isTrue('Running')
      condition: Running

- group: projectcontour.io
  kinds: [HTTPProxy, ExtensionService]
  hosts: spec.virtualhost.fqdn
  state: status.currentStatus
  message: "[text(status.description), items(condition('Valid').errors).map(e, text(e.message))]"
  states: {healthy: [valid], progressing: [NotReconciled], degraded: [invalid]}
  checks:
    # A parent and the proxies that it includes are applied one by one.
    - progressing: text(status.currentStatus) == 'orphaned' || has(condition('Valid').errors) && condition('Valid').errors.all(e, text(e.reason) in ['IncludeNotFound', 'Orphaned'])
      condition: Valid
      reason: IncludeNotResolved
      message: condition('Valid').errors.map(e, text(e.message))
      after: 5m
  references:
    - {type: routes, kind: Service, to: "spec.routes.map(r, items(r.services).map(s, s.name))"}

# Gloo Edge reports for each installation's namespace, by name or by the number of the enum.
- group: gateway.solo.io
  kinds: [Gateway, MatchableHttpGateway, VirtualService, RouteTable, RouteOption, VirtualHostOption]
  resources: {MatchableHttpGateway: httpgateways}
  message: "has(status.statuses) ? status.statuses.map(n, text(status.statuses[n].reason)).sort() : [status.reason]"
  checks: &gloo
    - degraded: "(has(status.statuses) ? status.statuses.map(n, status.statuses[n]) : [status]).exists(s, text(s.state) in ['Rejected', '2'])"
      reason: Rejected
    - degraded: "(has(status.statuses) ? status.statuses.map(n, status.statuses[n]) : [status]).exists(s, text(s.state) in ['Warning', '3'])"
      reason: PartlyAccepted
    - progressing: "(has(status.statuses) ? status.statuses.map(n, status.statuses[n]) : [status]).exists(s, text(s.state) in ['Pending', '0'])"
      reason: Pending
    - healthy: "(has(status.statuses) ? status.statuses.map(n, status.statuses[n]) : [status]).exists(s, text(s.state) in ['Accepted', '1'])"

- group: gloo.solo.io
  kinds: [Upstream, UpstreamGroup, Proxy, Settings]
  resources: {Settings: settings}
  credentials: [Settings]
  message: "has(status.statuses) ? status.statuses.map(n, text(status.statuses[n].reason)).sort() : [status.reason]"
  checks: *gloo

- group: k8s.nginx.org
  kinds: [VirtualServer, VirtualServerRoute, TransportServer]
  hosts: spec.host
  state: status.state
  states: {healthy: [Valid], degraded: [Invalid, Warning]}
  references:
    - {type: routes, kind: Service, to: "spec.upstreams.map(u, u.service)"}

- group: traefik.io
  kinds: [IngressRoute]
  statusOptional: true
  references:
    - type: routes
      kind: Service
      to: "spec.routes.map(r, items(r.services).filter(s, text(s.kind) in ['', 'Service'] && !s.name.contains('@')))"

- group: k8s.keycloak.org
  kinds: [Keycloak]
  wanted: spec.instances
  checks:
    - degraded: isTrue('HasErrors')
      condition: HasErrors
    - progressing: isFalse('Ready')
      condition: Ready

- group: capabilities.3scale.net
  kinds:
    - ActiveDoc
    - Application
    - ApplicationAuth
    - Backend
    - CustomPolicyDefinition
    - DeveloperAccount
    - DeveloperUser
    - OpenAPI
    - Product
    - ProxyConfigPromote
    - Tenant
  checks:
    - progressing: isTrue('Orphan')
      condition: Orphan

- group: apps.3scale.net
  kinds: [APIManager]
  checks:
    - progressing: isFalse('Available') && size(items(status.deployments.starting)) > 0
      condition: Available

- group: proclaim.dogmatiq.io
  kinds: [DNSSDServiceInstance]
  checks:
    - degraded: isFalse('Adopted')
      condition: Adopted
    - degraded: isFalse('Advertised') && reason('Advertised').endsWith('Error')
      condition: Advertised
    - progressing: isFalse('Discoverable')
      condition: Discoverable
    - healthy: isTrue('Discoverable')
