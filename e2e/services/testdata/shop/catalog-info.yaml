apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: checkout
  annotations:
    rollcall/tier: 1
spec:
  type: service
  lifecycle: production
  owner: group:default/orders
