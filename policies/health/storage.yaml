- group: snapshot.storage.k8s.io
  kinds: [VolumeSnapshot]
  clusterKinds: [VolumeSnapshotContent]
  series: spec.source.persistentVolumeClaimName
  stuckAfter: 0s
  checks:
    - healthy: flag(status.readyToUse)
    - degraded: has(status.error)
      reason: SnapshotFailed
      message: status.error.message
      # The error's own time is that of the latest retry.
      since: metadata.creationTimestamp
    - progressing: has(status.readyToUse)
      reason: NotReadyToUse

- group: ceph.rook.io
  kinds: [CephCluster]
  state: "has(status.phase) ? status.phase : status.state"
  states:
    healthy: [Ready, Connected, Created]
    progressing: [Progressing, Connecting, Creating, Updating, Deleting]
    degraded: [Failure, Error, DeletionIsBlocked]
  checks:
    - degraded: text(status.ceph.health) == 'HEALTH_ERR'
      reason: CephHealthError
      message: items(status.ceph.details.map(name, text(status.ceph.details[name].message))).sort()
      since: status.ceph.lastChanged
    - degraded: text(status.ceph.health) == 'HEALTH_WARN'
      reason: CephHealthWarning
      message: items(status.ceph.details.map(name, text(status.ceph.details[name].message))).sort()
      since: status.ceph.lastChanged
      after: 15m

- group: ceph.rook.io
  kinds: [CephObjectStore, CephBlockPool, CephFilesystem, CephObjectStoreUser, CephNFS]
  state: status.phase
  states:
    healthy: [Ready, Connected]
    progressing: [Progressing, Connecting, Reconciling, Creating, Deleting]
    degraded: [Failure, ReconcileFailed, DeletionIsBlocked]

- group: cassandra.rook.io
  kinds: [Cluster]
  checks:
    - progressing: has(status.racks) && status.racks.exists(name, number(status.racks[name].readyMembers) < number(status.racks[name].members))
      reason: ReplicasNotReady
    - healthy: has(status.racks) && size(status.racks) > 0

- group: objectbucket.io
  kinds: [ObjectBucketClaim]
  state: status.phase
  states: {healthy: [Bound], progressing: [Pending], degraded: [Failed], suspended: [Released]}
  references:
    - {type: produces, kind: Secret, to: metadata.name}

- group: ocs.openshift.io
  kinds: [StorageCluster]

- group: longhorn.io
  kinds: [Volume]
  state: status.state
  states: {healthy: [attached], progressing: [creating, attaching, detaching, deleting], suspended: [detached]}
  checks:
    - degraded: text(status.robustness) == 'faulted'
      reason: VolumeFaulted
      message: "'none of its replicas is healthy'"
    - degraded: text(status.robustness) == 'degraded'
      reason: VolumeDegraded
      message: "'it has fewer healthy replicas than it should'"
      since: status.lastDegradedAt
      after: 15m
    - degraded: isFalse('Scheduled')
      condition: Scheduled

- group: longhorn.io
  kinds: [Node]

- group: longhorn.io
  kinds: [Backup]
  series: metadata.labels['backup-volume']
  stuckAfter: 0s
  state: status.state
  states: {healthy: [Completed], progressing: [Pending, InProgress], degraded: [Error], unknown: [Unknown]}

- group: longhorn.io
  kinds: [BackupTarget]
  checks:
    - suspended: text(spec.backupTargetURL) == ''
      reason: NotConfigured
    - healthy: flag(status.available)

- group: minio.min.io
  kinds: [Tenant]
  message: status.currentState
  checks:
    - degraded: text(status.healthStatus) == 'red'
      reason: HealthRed
    - healthy: text(status.currentState) == 'Initialized'
    - progressing: text(status.currentState).matches('^(Provisioning|Waiting|Updating|Restarting|Decommissioning)')
    - degraded: text(status.currentState) != ''
      reason: ReconcileFailed
    - atRisk: text(status.healthStatus) == 'yellow'
      reason: HealthYellow

- group: trident.netapp.io
  clusterKinds: [TridentOrchestrator]
  state: status.status
  states: {healthy: [Installed], progressing: [Installing, Updating, Uninstalling], degraded: [Failed, Error], suspended: [Uninstalled]}

- group: trident.netapp.io
  kinds: [TridentBackendConfig]
  state: status.phase
  states: {healthy: [Bound], progressing: [Deleting], degraded: [Lost], unknown: [Unknown]}
  checks:
    - degraded: text(status.lastOperationStatus) == 'Failed'
      reason: OperationFailed
    - progressing: has(status.lastOperationStatus) && text(status.lastOperationStatus) != 'Success'

- group: cdi.kubevirt.io
  kinds: [DataVolume]
  stuckAfter: 0s
  state: status.phase
  states: {healthy: [Succeeded], degraded: [Failed], suspended: [Paused, WaitForFirstConsumer, PendingPopulation], unknown: [Unknown]}
  checks:
    - degraded: isFalse('Running') && reason('Running').matches('Error|Failed|BackOff')
      condition: Running
    - progressing: text(status.phase).matches('InProgress$|Scheduled$|^Pending$|^PVCBound$|^UploadReady$')
