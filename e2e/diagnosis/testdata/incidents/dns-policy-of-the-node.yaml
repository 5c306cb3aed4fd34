# The pods are told to use their node's resolver, which knows no Service. After the failures of DNS at Toyota Connected, 2018.
symptom: tickets/booking
cause: Deployment/tickets/booking
live: true
edits:
- object: Deployment/tickets/booking
  by: helm
  patch: {spec: {template: {spec: {dnsPolicy: Default}}}}
