# The first pods to read a new password are those of a release, and their error is of credentials.
symptom: money/ledger
cause: Secret/money/ledger-keys
edits:
- {object: Secret/money/ledger-keys, by: rotator, patch: {data: {signing-key: c2Vjb25kLXNpZ25pbmcta2V5}}}
- {object: Deployment/money/ledger, by: deployer, patch: {spec: {template: {spec: {containers: [{name: main, image: "images.example.org/ledger:1.1.0"}]}}}}}
pods:
- {workload: money/ledger, state: crash, message: 'Access denied for user ledger'}
