{apiVersion: apps/v1, kind: Deployment, metadata: {name: cart, namespace: shop}, spec: {template: {metadata: {labels: {app: cart}}, spec: {containers: [{name: app, image: 'shop/cart:1'}]}}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1'}]}}}}
---
apiVersion: aquasecurity.github.io/v1alpha1
kind: VulnerabilityReport
metadata: {name: cart, namespace: shop}
report:
  artifact: {repository: shop/cart, tag: "1"}
  summary: {criticalCount: 1, highCount: 2, lowCount: 1}
  vulnerabilities:
    - {vulnerabilityID: CVE-2026-1000, severity: CRITICAL, title: words that stay}
    - {vulnerabilityID: GHSA-aaaa-bbbb-cccc, severity: HIGH}
    - {vulnerabilityID: GHSA-aaaa-bbbb-cccc, severity: HIGH}
    - {vulnerabilityID: CVE-2026-2000, severity: LOW}
