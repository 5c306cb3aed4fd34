apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: two words
