- kind: VirtualService.networking.istio.io
  is: none; routes shop/Service/web; routes pay/Service/api; shop.example.com
  spec:
    hosts: [web, shop.example.com]
    http: [{route: [{destination: {host: web}}, {destination: {host: api.pay.svc.cluster.local}}, {destination: {host: www.example.org}}]}]
- {kind: VirtualService.networking.istio.io, is: Degraded AnalysisFailed, status: {validationMessages: [{level: ERROR, type: {code: IST0101}}]}}
- {kind: IstioOperator.install.istio.io, is: Degraded ActionRequired, status: {status: ACTION_REQUIRED}}
- {kind: HTTPProxy.projectcontour.io, is: Degraded Invalid; routes shop/Service/web, spec: {routes: [{services: [{name: web}]}]}, status: {currentStatus: invalid}}
- {kind: IngressRoute.traefik.io, is: none; routes shop/Service/web, spec: {routes: [{services: [{name: web}, {name: api@internal, kind: TraefikService}]}]}}
- {kind: Upstream.gloo.solo.io, is: Degraded Rejected, status: {statuses: {a: {state: Accepted}, b: {state: 2}}}}
