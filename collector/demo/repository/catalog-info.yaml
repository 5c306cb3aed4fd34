apiVersion: backstage.io/v1alpha1
kind: System
metadata:
  name: bookshop
  description: The online bookshop.
spec:
  owner: platform
---
apiVersion: backstage.io/v1alpha1
kind: Group
metadata:
  name: web
  description: The shop window.
  links:
    - {title: On call, url: "https://oncall.example.com/web"}
spec:
  type: team
  children: []
---
apiVersion: backstage.io/v1alpha1
kind: Group
metadata:
  name: orders
  description: From basket to order.
  links:
    - {title: On call, url: "https://oncall.example.com/orders"}
spec:
  type: team
  children: []
---
apiVersion: backstage.io/v1alpha1
kind: Group
metadata:
  name: billing
  description: Taking and accounting for money.
  links:
    - {title: On call, url: "https://oncall.example.com/billing"}
spec:
  type: team
  children: []
---
apiVersion: backstage.io/v1alpha1
kind: Group
metadata:
  name: discovery
  description: Helping readers find books.
  links:
    - {title: On call, url: "https://oncall.example.com/discovery"}
spec:
  type: team
  children: []
---
apiVersion: backstage.io/v1alpha1
kind: Group
metadata:
  name: platform
  description: Clusters and tooling.
  links:
    - {title: On call, url: "https://oncall.example.com/platform"}
spec:
  type: team
  children: []
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: storefront
  description: Serves the website.
  annotations:
    rollcall/tier: "1"
    rollcall/runbook: runbooks/storefront.md
spec:
  type: website
  lifecycle: production
  owner: web
  system: bookshop
  dependsOn: [component:cart, component:checkout, component:search, component:recommendations]
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: cart
  description: Holds baskets until checkout.
  annotations:
    rollcall/tier: "1"
spec:
  type: service
  lifecycle: production
  owner: orders
  system: bookshop
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: checkout
  description: Turns a basket into a paid order.
  annotations:
    rollcall/tier: "1"
    rollcall/runbook: runbooks/checkout.md
spec:
  type: service
  lifecycle: production
  owner: orders
  system: bookshop
  dependsOn: [component:cart, component:payments, component:notifications]
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: payments
  description: Charges cards through the payment provider.
  annotations:
    rollcall/tier: "1"
    rollcall/runbook: runbooks/payments.md
spec:
  type: service
  lifecycle: production
  owner: billing
  system: bookshop
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: invoices
  description: Issues the invoices of the past hour.
  annotations:
    rollcall/tier: "2"
    rollcall/runbook: runbooks/invoices.md
spec:
  type: service
  lifecycle: production
  owner: billing
  system: bookshop
  dependsOn: [component:payments]
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: search
  description: Finds books by title, author and subject.
  annotations:
    rollcall/tier: "2"
    rollcall/runbook: runbooks/search.md
spec:
  type: service
  lifecycle: production
  owner: discovery
  system: bookshop
  dependsOn: [component:catalog-db]
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: recommendations
  description: Suggests the next book.
  annotations:
    rollcall/tier: "3"
spec:
  type: service
  lifecycle: experimental
  owner: discovery
  system: bookshop
  dependsOn: [component:catalog-db]
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: catalog-db
  description: The database of books, prices and stock.
  annotations:
    rollcall/tier: "1"
spec:
  type: service
  lifecycle: production
  owner: discovery
  system: bookshop
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: notifications
  description: Sends order confirmations.
  annotations:
    rollcall/tier: "3"
spec:
  type: service
  lifecycle: production
  owner: web
  system: bookshop
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: log-agent
  description: Ships container logs from each node.
  annotations:
    rollcall/tier: "3"
spec:
  type: service
  lifecycle: production
  owner: platform
  system: bookshop
