# A cache crashes, and all pods between it and the complaint stay ready. After the cascade at Target, 2019.
symptom: edge/portal
cause: Deployment/stores/cache
edits:
- object: Deployment/stores/cache
  by: helm
  patch: {spec: {template: {spec: {containers: [{name: main, args: [--appendonly=maybe]}]}}}}
  recreate: true
pods:
- workload: stores/cache
  state: crash
  message: 'bad directive appendonly'
