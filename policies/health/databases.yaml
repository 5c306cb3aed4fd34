- group: postgresql.cnpg.io
  kinds: [Cluster]
  wanted: spec.instances
  ready: status.readyInstances
  state: status.phase
  message: "[text(status.phase), text(status.phaseReason)]"
  stuckAfter: 1h
  states:
    healthy: [Cluster in healthy state]
    progressing:
      - Setting up primary
      - Creating a new replica
      - Upgrading cluster
      - Upgrading Postgres major version
      - Waiting for the instances to become active
      - Online upgrade in progress
      - Applying configuration
      - Primary instance is being restarted in-place
      - Promoting to primary cluster
    degraded: [Not enough disk space]
    suspended: [Waiting for user action, Cluster upgrade delayed]
  checks:
    - suspended: text(metadata.annotations['cnpg.io/hibernation']) == 'on' || isTrue('cnpg.io/hibernation')
      reason: Hibernated
    - suspended: text(metadata.annotations['cnpg.io/reconciliationLoop']) == 'disabled'
      reason: ReconciliationDisabled
    - degraded: text(status.phase) == 'Failing over'
      reason: FailingOver
      since: status.targetPrimaryTimestamp
    # No instance takes writes until it ends.
    - degraded: text(status.phase) == 'Switchover in progress'
      reason: SwitchingOver
      since: status.targetPrimaryTimestamp
      after: 10m
    - degraded: text(status.phase).matches('(?i)unrecoverable|unable to|cannot|invalid|incomplete|error')
      reason: NeedsIntervention
    # Unarchived WAL fills the volume, and there is no point in time to recover to.
    - degraded: isFalse('ContinuousArchiving') && text(status.phase) == 'Cluster in healthy state'
      condition: ContinuousArchiving
      after: 10m
    - progressing: text(status.phase).startsWith('Primary instance is being restarted')
      reason: Restarting
    - atRisk: isFalse('LastBackupSucceeded') && reason('LastBackupSucceeded') != 'BackupStarted'
      condition: LastBackupSucceeded

- group: postgresql.cnpg.io
  kinds: [Backup]
  series: spec.cluster.name
  stuckAfter: 0s
  state: status.phase
  since: status.stoppedAt
  states: {healthy: [completed], progressing: [pending, started, running, finalizing], degraded: [failed, walArchivingFailing]}
  references: &cnpgCluster
    - {type: uses, kind: Cluster.postgresql.cnpg.io, to: spec.cluster.name}

- group: postgresql.cnpg.io
  kinds: [ScheduledBackup]
  checks:
    - suspended: flag(spec.suspend)
    - healthy: has(status.lastCheckTime) || has(status.nextScheduleTime)
    - degraded: has(status.nextScheduleTime)
      due: status.nextScheduleTime
      after: 1h
      reason: ScheduleOverdue
      message: "'a backup was due at ' + text(status.nextScheduleTime)"
  references: *cnpgCluster

- group: postgresql.cnpg.io
  kinds: [Database, Publication, Subscription]
  checks:
    - healthy: flag(status.applied)
    - degraded: has(status.applied)
      reason: NotApplied
  references: *cnpgCluster

- group: acid.zalan.do
  kinds: [postgresql]
  wanted: spec.numberOfInstances
  state: status.PostgresClusterStatus
  states: {healthy: [Running], progressing: [Creating, Updating], degraded: [CreateFailed, UpdateFailed, SyncFailed, Invalid]}

- group: postgres-operator.crunchydata.com
  kinds: [PostgresCluster]
  checks:
    - suspended: flag(spec.shutdown) || flag(spec.paused)
    - degraded: isFalse('Progressing') && reason('Progressing') != 'Paused'
      condition: Progressing
    - progressing: items(status.instances).exists(i, number(i.readyReplicas) < number(i.replicas))
      reason: ReplicasNotReady
    - healthy: items(status.instances).exists(i, number(i.readyReplicas) > 0)

- group: pxc.percona.com
  kinds: [PerconaXtraDBCluster]
  state: status.state
  message: "[text(status.message), items(status.message), items(status.messages)]"
  states: &percona
    healthy: [ready]
    progressing: [initializing, stopping]
    degraded: [error]
    suspended: [paused]

- {group: psmdb.percona.com, kinds: [PerconaServerMongoDB], state: status.state, states: *percona}
- {group: ps.percona.com, kinds: [PerconaServerMySQL], state: status.state, states: *percona}
- {group: pgv2.percona.com, kinds: [PerconaPGCluster], state: status.state, states: *percona}

- groups: [k8s.mariadb.com, mariadb.mmontes.io]
  kinds: [MariaDB, MaxScale, Database, User, Grant, Connection]
  checks:
    - suspended: flag(spec.suspend)
    - degraded: isFalse('Ready') && reason('Ready').matches('Failed|Error')
      condition: Ready
    - progressing: isFalse('Ready')
      condition: Ready

- groups: [k8s.mariadb.com, mariadb.mmontes.io]
  kinds: [Backup, Restore, SqlJob]
  stuckAfter: 0s
  checks:
    - degraded: reason('Complete').contains('Failed')
      condition: Complete
    - suspended: reason('Complete').contains('Suspended')
      condition: Complete
    - healthy: isTrue('Complete') || reason('Complete') == 'CronJobScheduled'
    - progressing: isFalse('Complete')
      condition: Complete

- group: mysql.oracle.com
  kinds: [InnoDBCluster]
  wanted: spec.instances
  ready: status.cluster.onlineInstances
  state: status.cluster.status
  states:
    healthy: [ONLINE]
    progressing: [PENDING, INITIALIZING, FINALIZING, ONLINE_PARTIAL, ONLINE_UNCERTAIN]
    degraded: [OFFLINE, OFFLINE_UNCERTAIN, NO_QUORUM, NO_QUORUM_UNCERTAIN, SPLIT_BRAIN, SPLIT_BRAIN_UNCERTAIN, INVALID]

- {group: mongodbcommunity.mongodb.com, kinds: [MongoDBCommunity], resources: {MongoDBCommunity: mongodbcommunity}}

- group: redis.redis.opstreelabs.in
  kinds: [RedisCluster]
  state: status.state
  states: {healthy: [Ready], progressing: [Initializing, Bootstrap], degraded: [Failed]}

- group: dragonflydb.io
  kinds: [Dragonfly]
  state: status.phase
  states: {healthy: [ready], progressing: [resources-created, configuring, rolling-update]}

- group: clickhouse.altinity.com
  kinds: [ClickHouseInstallation]
  credentials: [ClickHouseInstallation]
  state: status.status
  states: &altinity {healthy: [Completed], progressing: [InProgress, Terminating], degraded: [Aborted]}
  checks:
    - suspended: flag(spec.stop) || flag(spec.suspend)

- {group: clickhouse-keeper.altinity.com, kinds: [ClickHouseKeeperInstallation], state: status.status, states: *altinity}

- group: cassandra.datastax.com
  kinds: [CassandraDatacenter]
  wanted: spec.size
  checks:
    - suspended: flag(spec.stopped)
    - progressing: text(status.cassandraOperatorProgress) == 'Updating'
      reason: Updating

- group: scylla.scylladb.com
  kinds: [ScyllaCluster]

- group: pingcap.com
  kinds: [TidbCluster]

- group: solr.apache.org
  kinds: [SolrCloud]
  wanted: "has(spec.replicas) ? spec.replicas : status.replicas"
  ready: status.readyReplicas

- group: zookeeper.pravega.io
  kinds: [ZookeeperCluster]
  wanted: "has(spec.replicas) ? spec.replicas : status.replicas"
  ready: status.readyReplicas
  checks:
    - degraded: isTrue('Error')
      condition: Error
    - progressing: isTrue('Upgrading')
      condition: Upgrading
    - progressing: isFalse('PodsReady')
      condition: PodsReady

- group: db.atlasgo.io
  kinds: [AtlasSchema, AtlasMigration]
  credentials: [AtlasSchema, AtlasMigration]
  checks:
    - progressing: isFalse('Ready') && reason('Ready') in ['Reconciling', 'GettingDevDB', 'ApprovalPending']
      condition: Ready
    - degraded: isFalse('Ready')
      condition: Ready
