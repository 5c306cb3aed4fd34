# Elastic Cloud on Kubernetes, and OpenSearch.
- group: elasticsearch.k8s.elastic.co
  kinds: [Elasticsearch]
  state: status.health
  stuckAfter: 0s
  states: {healthy: [green], unknown: [unknown]}
  checks:
    - degraded: text(status.phase) in ['Invalid', 'Stalled']
      reason: OrchestrationStopped
      message: "'its phase is ' + status.phase"
    - degraded: text(status.health) == 'red'
      reason: HealthRed
      message: "'some primary shards are not assigned'"
    - progressing: text(status.phase) in ['ApplyingChanges', 'MigratingData']
      reason: ApplyingChanges
    - progressing: text(status.health) == 'yellow'
      reason: HealthYellow
    # A single node has nowhere to put a replica, and is always yellow.
    - atRisk: text(status.health) == 'yellow' && text(status.phase) == 'Ready' && number(status.availableNodes) > 1
      reason: HealthYellow
      message: "'some replica shards are not assigned'"

- group: kibana.k8s.elastic.co
  kinds: [Kibana]
  state: status.health
  states: &colors {healthy: [green], progressing: [yellow], degraded: [red]}
  checks: &associations
    - degraded: "[text(status.associationStatus), text(status.elasticsearchAssociationStatus), text(status.kibanaAssociationStatus)].exists(s, s == 'Failed')"
      reason: AssociationFailed

- {group: apm.k8s.elastic.co, kinds: [ApmServer], state: status.health, states: *colors, checks: *associations}
- {group: beat.k8s.elastic.co, kinds: [Beat], state: status.health, states: *colors, checks: *associations}
- {group: agent.k8s.elastic.co, kinds: [Agent], state: status.health, states: *colors, checks: *associations}
- {group: logstash.k8s.elastic.co, kinds: [Logstash], state: status.health, states: *colors, checks: *associations}

- group: opensearch.opster.io
  kinds: [OpenSearchCluster]
  state: status.health
  states: {healthy: [green], progressing: [yellow], degraded: [red], unknown: [unknown]}
  checks:
    - progressing: text(status.phase) in ['PENDING', 'UPGRADING'] && text(status.health) != 'red'
