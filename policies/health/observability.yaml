- group: monitoring.coreos.com
  kinds: [Prometheus, PrometheusAgent, Alertmanager, ThanosRuler]
  checks:
    - suspended: flag(spec.paused)
      reason: Paused
    - degraded: isFalse('Reconciled')
      condition: Reconciled
    - suspended: has(spec.replicas) && number(spec.replicas) == 0
      reason: ScaledToZero
    - degraded: isFalse('Available')
      condition: Available
    # Available has a third value, for when only some of the pods are ready.
    - progressing: text(condition('Available').status) == 'Degraded'
      condition: Available
      after: 15m

- group: operator.victoriametrics.com
  kinds: [VMCluster, VMSingle, VMAgent, VMAlert, VMAlertmanager, VMRule]
  state: "has(status.updateStatus) ? status.updateStatus : has(status.clusterStatus) ? status.clusterStatus : status.status"
  states: &victoria {healthy: [operational], progressing: [expanding], degraded: [failed], suspended: [paused]}

- {group: operator.victoriametrics.com, statusOptional: true, state: status.updateStatus, states: *victoria}

- group: grafana.integreatly.org
  kinds: [Grafana]
  credentials: [Grafana]
  message: status.lastMessage
  state: status.stageStatus
  states: {healthy: [success], progressing: [in progress], degraded: [failed]}
  checks:
    - progressing: text(status.stageStatus) == 'success' && text(status.stage) != 'complete'

- group: grafana.integreatly.org
  kinds: [GrafanaDashboard, GrafanaDatasource, GrafanaFolder, GrafanaAlertRuleGroup]
  credentials: [GrafanaDatasource]
  checks:
    - suspended: flag(spec.suspend)
    - degraded: isTrue('InvalidSpec')
      condition: InvalidSpec
    - degraded: isTrue('NoMatchingInstance') || flag(status.NoMatchingInstances)
      condition: NoMatchingInstance
      reason: NoMatchingInstance
    - degraded: items(status.conditions).exists(c, text(c.type).endsWith('Synchronized') && text(c.status) == 'False')
      from: status.conditions.filter(c, text(c.type).endsWith('Synchronized'))
    - healthy: items(status.conditions).exists(c, text(c.type).endsWith('Synchronized') && text(c.status) == 'True')
    # Before it had conditions, the operator left its last error here, and a hash once it had applied the object.
    - degraded: text(status.lastMessage) != ''
      reason: ApplyFailed
      message: status.lastMessage
    - healthy: text(status.hash) != ''

- group: opentelemetry.io
  kinds: [OpenTelemetryCollector]
  # statusReplicas is written as ready/all.
  wanted: text(status.scale.statusReplicas).split('/')[1]
  ready: text(status.scale.statusReplicas).split('/')[0]
  checks:
    - degraded: text(status.scale.statusReplicas).matches('^0/[1-9]')
      reason: NoReplicasReady
    # A sidecar has no pods of its own.
    - healthy: text(spec.mode) == 'sidecar' && text(status.version) != ''

- group: jaegertracing.io
  kinds: [Jaeger]

- group: loki.grafana.com
  kinds: [LokiStack]

- group: datadoghq.com
  kinds: [DatadogMonitor]
  checks:
    - healthy: isTrue('Active') && !isTrue('Error')

- group: core.humio.com
  kinds: [HumioCluster, HumioRepository, HumioView, HumioParser, HumioAlert, HumioAction, HumioIngestToken]
  credentials: [HumioAction]
  state: status.state
  states: {healthy: [Running, Exists], progressing: [Pending, Upgrading, Restarting], degraded: [ConfigError, NotFound], unknown: [Unknown]}

- group: coralogix.com
  kinds: [Alert, RecordingRuleGroupSet]
  checks:
    - degraded: isFalse('RemoteSynced')
      condition: RemoteSynced
    - healthy: isTrue('RemoteSynced')
      condition: RemoteSynced
