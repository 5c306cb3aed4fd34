# The same fault, as the team behind the Service sees it: no traffic.
symptom: tickets/seats
cause: Service/tickets/seats
edits:
- object: Service/tickets/seats
  by: kubectl-edit
  patch: {spec: {selector: {app: seat}}}
