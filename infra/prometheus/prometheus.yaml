# The parts of a Prometheus configuration that Rollcall needs. See docs/alerts.md.
rule_files: [rules.yaml]
scrape_configs:
  - job_name: rollcall
    scheme: https
    metrics_path: /v1/metrics
    scrape_interval: 60s
    # Keeps Rollcall's cluster and environment where a target has labels of those names.
    honor_labels: true
    authorization:
      credentials_file: rollcall-token
    static_configs:
      - targets: [rollcall.example.com]
alerting:
  alertmanagers:
    - static_configs:
        - targets: [alertmanager.example.com]
