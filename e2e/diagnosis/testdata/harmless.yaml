# What else happens in each incident, after its cause and next to its symptom.
- {object: Deployment/tickets/booking, by: argocd-controller, patch: {spec: {template: {spec: {containers: [{name: main, image: "images.example.org/booking:1.0.1"}]}}}}}
- {object: Deployment/edge/portal, by: argocd-controller, patch: {metadata: {labels: {cost-centre: "42"}}}}
- {object: ConfigMap/edge/portal-settings, by: kubectl-edit, patch: {data: {LOG_LEVEL: debug}}}
- {object: Service/money/ledger, by: kubectl-annotate, patch: {metadata: {annotations: {example.org/runbook: ledger}}}}
