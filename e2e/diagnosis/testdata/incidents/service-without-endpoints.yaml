# A selector is mistyped, and callers find no endpoints. After Monzo, 2017.
symptom: tickets/booking
cause: Service/tickets/seats
live: true
edits:
- object: Service/tickets/seats
  by: kubectl-edit
  patch: {spec: {selector: {app: seat}}}
