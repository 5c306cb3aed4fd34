# The first pods to read a bad value are those of a release, and their error has its key.
symptom: money/ledger
cause: ConfigMap/money/ledger-settings
edits:
- {object: ConfigMap/money/ledger-settings, by: kubectl-edit, patch: {data: {POOL_SIZE: "-1"}}}
- {object: Deployment/money/ledger, by: deployer, patch: {spec: {template: {spec: {containers: [{name: main, image: "images.example.org/ledger:1.1.0"}]}}}}}
pods:
- {workload: money/ledger, state: crash, message: 'POOL_SIZE must be positive'}
