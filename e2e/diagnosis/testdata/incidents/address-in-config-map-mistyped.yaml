# A ConfigMap is given the address of a Service that there never was. Every pod stays ready.
symptom: tickets/reminders
cause: ConfigMap/tickets/reminders-settings
given:
- {object: ConfigMap/tickets/reminders-settings, by: installer, patch: {data: {SEATS_URL: "http://seats.tickets.svc"}}}
edits:
- {object: ConfigMap/tickets/reminders-settings, by: kubectl-edit, patch: {data: {SEATS_URL: "http://seats.staging.svc"}}}
