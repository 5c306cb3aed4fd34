# A quota is cut to what is in use, and the next release has no room.
symptom: tickets/seats
cause: ResourceQuota/tickets/allowance
live: true
edits:
- object: ResourceQuota/tickets/allowance
  by: terraform
  patch: {spec: {hard: {pods: "8"}}, status: {hard: {pods: "8"}}}
- object: Deployment/tickets/seats
  by: helm
  patch: {spec: {template: {spec: {containers: [{name: main, image: images.example.org/seats:1.1.0}]}}}}
pods:
- workload: tickets/seats
  state: refused
  message: 'pods "seats-1" is forbidden: exceeded quota: allowance, requested: pods=1, used: pods=8, limited: pods=8'
