# An example that sends each of Rollcall's alerts to the team that owns what is failing. See docs/alerts.md.
route:
  # For a team that has no route, and for what has no owner.
  receiver: platform
  routes:
    - matchers: [source="rollcall"]
      group_by: [alertname, owner, cause]
      routes:
        - matchers: [owner="orders"]
          receiver: orders
        - matchers: [owner="discovery"]
          receiver: discovery

# What a silent cluster last reported may be over.
inhibit_rules:
  - source_matchers: [alertname="RollcallClusterStale"]
    target_matchers: [alertname=~"RollcallProblem|RollcallAtRisk"]
    equal: [cluster]

receivers:
  - name: platform
    webhook_configs: [{url: "https://pager.example.com/platform"}]
  - name: orders
    webhook_configs: [{url: "https://pager.example.com/orders"}]
  - name: discovery
    webhook_configs: [{url: "https://pager.example.com/discovery"}]
