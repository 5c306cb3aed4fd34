# A Service that is called by its short name is deleted.
symptom: tickets/booking
cause: Service/tickets/seats
needs_history: true
edits:
- {object: Service/tickets/seats, delete: true}
