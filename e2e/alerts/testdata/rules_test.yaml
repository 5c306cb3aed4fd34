rule_files: [../../../infra/prometheus/rules.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'rollcall_problem{cluster="eu",environment="prod",owner="orders",cause="OOMKilled",status="Failing"}', values: 2x40}
      - {series: 'rollcall_problem{cluster="eu",environment="prod",owner="web",cause="MissingSecret",status="AtRisk"}', values: 1x40}
      - {series: 'rollcall_cluster_stale{cluster="eu",environment="prod"}', values: 0x40}
      - {series: 'rollcall_cluster_stale{cluster="us",environment="prod"}', values: 1x40}
      - {series: 'rollcall_series_dropped{metric="rollcall_problem"}', values: 0x20 7x19}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: count by (alertname, owner, cluster) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="RollcallProblem",cluster="eu",owner="orders"}', value: 1}
          - {labels: '{alertname="RollcallClusterStale",cluster="us"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing",severity="warning"})
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="RollcallAtRisk"}', value: 1}
          - {labels: '{alertname="RollcallClusterStale"}', value: 1}
          - {labels: '{alertname="RollcallSeriesDropped"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples:
          - {labels: '{alertname="RollcallNotScraped"}', value: 1}
