# A cache crashes, and all pods between it and the complaint stay ready. After the cascade at Target, 2019.
symptom: edge/portal
cause: Deployment/data/cache
edits:
- object: Deployment/data/cache
  by: helm
  patch: {spec: {template: {spec: {containers: [{name: main, args: [--appendonly=maybe]}]}}}}
  recreate: true
pods:
- workload: data/cache
  state: crash
  message: 'bad directive appendonly'
