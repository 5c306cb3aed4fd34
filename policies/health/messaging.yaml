- group: kafka.strimzi.io
  kinds: [Kafka, KafkaConnect, KafkaBridge, KafkaMirrorMaker2, KafkaTopic, KafkaUser, KafkaConnector]
  checks:
    - suspended: isTrue('ReconciliationPaused')
      condition: ReconciliationPaused
    - progressing: isTrue('NotReady') && reason('NotReady') == 'Creating'
      condition: NotReady
    - degraded: isTrue('NotReady')
      condition: NotReady
    - degraded: isFalse('Ready')
      condition: Ready
    # Older operators call a connector Ready whatever has become of its tasks.
    - degraded: text(status.connectorStatus.connector.state) == 'FAILED' || items(status.connectorStatus.tasks).exists(t, text(t.state) == 'FAILED')
      reason: ConnectorFailed
    - suspended: text(status.connectorStatus.connector.state) in ['PAUSED', 'STOPPED']
      reason: Paused
  references:
    - {type: uses, kind: Kafka.kafka.strimzi.io, to: "kind in ['KafkaTopic', 'KafkaUser'] ? metadata.labels['strimzi.io/cluster'] : ''"}
    - {type: uses, kind: KafkaConnect.kafka.strimzi.io, to: "kind == 'KafkaConnector' ? metadata.labels['strimzi.io/cluster'] : ''"}
    - {type: produces, kind: Secret, to: status.secret}

- group: core.strimzi.io
  kinds: [StrimziPodSet]
  wanted: size(spec.pods)
  ready: status.readyPods

- group: kafka.banzaicloud.io
  kinds: [KafkaCluster]
  state: status.state
  states: {healthy: [ClusterRunning], progressing: [ClusterReconciling, ClusterRollingUpgrading]}
  checks:
    - degraded: >-
        has(status.brokersState) && text(status.state) != 'ClusterRollingUpgrading' && status.brokersState.exists(id,
        text(status.brokersState[id].configurationState).matches('OutOfSync|Error') ||
        text(status.brokersState[id].gracefulActionState.cruiseControlState).matches('Error|Failed'))
      reason: BrokerNotInSync
      after: 30m
    - degraded: text(status.state) == 'ClusterRunning' && text(status.cruiseControlTopicStatus) == 'CruiseControlTopicNotReady'
      reason: CruiseControlNotReady

- group: platform.confluent.io
  kinds: [Kafka, Zookeeper, KRaftController, Connect, ControlCenter, KsqlDB, SchemaRegistry, KafkaRestProxy]
  state: status.phase
  states: {healthy: [RUNNING], progressing: [PROVISIONING, UPGRADING], degraded: [FAILED]}

- group: platform.confluent.io
  kinds: [Connector, KafkaTopic, Schema]
  state: status.state
  states: {healthy: [CREATED, SUCCEEDED], degraded: [ERROR, FAILED]}
  checks:
    - degraded: text(status.connectorState) == 'FAILED' || number(status.failedTasksCount) > 0
      reason: ConnectorFailed
    - suspended: text(status.connectorState) == 'PAUSED'
      reason: Paused

- group: cluster.redpanda.com
  kinds: [Redpanda, Topic]

- group: rabbitmq.com
  kinds: [RabbitmqCluster]
  wanted: spec.replicas
  checks:
    - suspended: has(spec.replicas) && number(spec.replicas) == 0
      reason: ScaledToZero
    - degraded: isFalse('ReconcileSuccess')
      condition: ReconcileSuccess
    # Both are False while a cluster starts, and nothing but time tells that from an outage.
    - progressing: isFalse('ClusterAvailable')
      condition: ClusterAvailable
      after: 10m
    - progressing: isFalse('AllReplicasReady')
      condition: AllReplicasReady
    - healthy: isTrue('ClusterAvailable') && isTrue('AllReplicasReady')
      condition: AllReplicasReady
    - progressing: size(items(status.conditions)) > 0
      reason: Starting
      after: 0s

- group: rabbitmq.com
  kinds: [Queue, Exchange, Binding, Vhost, User, Permission, TopicPermission, Policy, OperatorPolicy, Shovel, Federation]
  checks:
    - degraded: isFalse('Ready')
      condition: Ready
  references:
    - {type: uses, kind: RabbitmqCluster.rabbitmq.com, to: spec.rabbitmqClusterReference}

- group: jetstream.nats.io
  kinds: [Stream, Consumer]
