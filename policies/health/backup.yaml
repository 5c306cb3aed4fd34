- group: velero.io
  kinds: [Backup, Restore]
  series: metadata.labels['velero.io/schedule-name']
  stuckAfter: 6h
  state: status.phase
  since: "has(status.completionTimestamp) ? status.completionTimestamp : status.startTimestamp"
  message: "[text(status.failureReason), items(status.validationErrors), number(status.errors) > 0 ? text(status.errors) + ' errors' : '']"
  states:
    healthy: [Completed]
    progressing: [New, Queued, ReadyToStart, InProgress, WaitingForPluginOperations, Finalizing, Deleting]
    degraded: [Failed, PartiallyFailed, FailedValidation, WaitingForPluginOperationsPartiallyFailed, FinalizingPartiallyFailed]
  references:
    - {type: uses, kind: BackupStorageLocation.velero.io, to: spec.storageLocation}

- group: velero.io
  kinds: [Schedule]
  state: status.phase
  message: status.validationErrors
  states: {healthy: [Enabled], progressing: [New], degraded: [FailedValidation]}
  checks:
    - suspended: flag(spec.paused)
    - degraded: text(status.phase) == 'Enabled' && has(status.lastBackup)
      due: nextRun(text(spec.schedule), status.lastBackup)
      after: 1h
      reason: ScheduleOverdue
      message: "'its last backup began at ' + text(status.lastBackup)"
  references:
    - {type: uses, kind: BackupStorageLocation.velero.io, to: spec.template.storageLocation}

- group: velero.io
  kinds: [BackupStorageLocation, BackupRepository]
  state: status.phase
  states: {healthy: [Available, Ready], progressing: [New], degraded: [Unavailable, NotReady]}

- groups: [astra.netapp.io, protect.trident.netapp.io]
  kinds: [AppVault, Backup, Snapshot, ResourceBackup, ResticVolumeBackup, ExecHooksRun]
  stuckAfter: 0s
  state: status.state
  states: {healthy: [Completed, Available, Ready], progressing: [Pending, Running], degraded: [Failed, Error], suspended: [Removed]}

- {groups: [astra.netapp.io, protect.trident.netapp.io], kinds: [Application]}
