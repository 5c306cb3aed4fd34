- {kind: Backup.velero.io, is: Degraded PartiallyFailed; of daily, metadata: {labels: {velero.io/schedule-name: daily}}, status: {phase: PartiallyFailed, errors: 2}}
- {kind: Backup.velero.io, is: Healthy, status: {phase: Completed, expiration: "2026-03-01T00:00:00Z"}}
- {kind: Schedule.velero.io, is: Degraded ScheduleOverdue, spec: {schedule: "@daily"}, status: {phase: Enabled, lastBackup: "2026-03-08T00:00:00Z"}}
- {kind: Schedule.velero.io, is: Healthy, spec: {schedule: TZ=UTC}, status: {phase: Enabled, lastBackup: "2026-03-08T00:00:00Z"}}
- {kind: Schedule.velero.io, is: Suspended Suspended, spec: {schedule: "@daily", paused: true}, status: {phase: Enabled, lastBackup: "2026-03-08T00:00:00Z"}}
- {kind: BackupStorageLocation.velero.io, is: Degraded Unavailable, status: {phase: Unavailable}}
# Three in the morning, where the controller is an hour ahead of UTC.
- {kind: Schedule.velero.io, is: Healthy, spec: {schedule: 0 3 * * *}, status: {phase: Enabled, lastBackup: "2026-03-10T02:00:04Z"}}
