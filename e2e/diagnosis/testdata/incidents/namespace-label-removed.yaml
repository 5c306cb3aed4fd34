# A namespace loses the label by which another's policy admits it.
symptom: tickets/booking
cause: Namespace//tickets
needs_history: true
edits:
- object: Namespace//tickets
  by: kubectl-label
  patch: {metadata: {labels: {network: sandbox}}}
