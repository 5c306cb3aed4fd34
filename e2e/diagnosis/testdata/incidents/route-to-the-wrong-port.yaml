# An Ingress asks for a port that its Service does not have. After the ingress wildcard in a talk at Google, 2018.
symptom: edge/portal
cause: Ingress/edge/front-door
edits:
- object: Ingress/edge/front-door
  by: kubectl-edit
  patch: {spec: {rules: [{host: tickets.example.org, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: portal, port: {number: 8080}}}}]}}]}}
