# Alerting rules for Rollcall's /v1/metrics. See docs/alerts.md.
# Collectors pass over alerts with the label source=rollcall, which would only repeat Rollcall's own problems.
groups:
  - name: rollcall
    rules:
      - alert: RollcallProblem
        expr: sum by (cluster, environment, owner, cause) (rollcall_problem{status="Failing"}) > 0
        for: 5m
        labels: {severity: critical, source: rollcall}
        annotations:
          summary: "{{ $labels.cause }} in {{ $labels.cluster }}, affecting {{ $value }}"
          description: "Run: rollcall query problem, and read the suspects."
      - alert: RollcallAtRisk
        expr: sum by (cluster, environment, owner, cause) (rollcall_problem{status="AtRisk"}) > 0
        for: 30m
        labels: {severity: warning, source: rollcall}
        annotations:
          summary: "{{ $labels.cause }} in {{ $labels.cluster }} puts {{ $value }} at risk"
      - alert: RollcallClusterStale
        expr: max by (cluster, environment) (rollcall_cluster_stale) == 1
        for: 5m
        labels: {severity: warning, source: rollcall}
        annotations:
          summary: "{{ $labels.cluster }} is not reporting, so its problems are out of date"
      - alert: RollcallSeriesDropped
        expr: max by (metric) (rollcall_series_dropped) > 0
        for: 5m
        labels: {severity: warning, source: rollcall}
        annotations:
          summary: "{{ $value }} series of {{ $labels.metric }} were left out, and cannot alert"
      - alert: RollcallNotScraped
        expr: absent(rollcall_series_dropped)
        for: 10m
        labels: {severity: warning, source: rollcall}
        annotations:
          summary: Prometheus cannot read Rollcall's metrics, so none of these alerts can fire
