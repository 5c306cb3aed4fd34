# Controllers of pods.
- group: apps.kruise.io
  kinds: [CloneSet, StatefulSet, UnitedDeployment, DaemonSet]
  wanted: "kind == 'DaemonSet' ? status.desiredNumberScheduled : has(spec.replicas) ? spec.replicas : 1"
  ready: "kind == 'DaemonSet' ? status.numberReady : has(status.readyReplicas) ? status.readyReplicas : status.updatedReadyReplicas"
  checks:
    # A failure is harmless once every pod that is wanted is updated and ready.
    - degraded: >-
        items(status.conditions).exists(c, text(c.type).startsWith('Failed') && text(c.status) == 'True') &&
        !(has(status.updatedReadyReplicas) && number(status.updatedReadyReplicas) >= number(spec.replicas))
      from: status.conditions.filter(c, text(c.type).startsWith('Failed') && text(c.status) == 'True')
      reason: FailedCreate
    - degraded: reason('Progressing') == 'ProgressDeadlineExceeded'
      condition: Progressing
    - suspended: flag(spec.updateStrategy.paused) || flag(spec.updateStrategy.rollingUpdate.paused)
      reason: Paused
    - degraded: number(status.numberUnavailable) > 0 && number(status.numberUnavailable) >= number(status.desiredNumberScheduled)
      reason: NoReplicasReady
    # Without this, a Progressing condition that has run its course would pass for work in hand.
    - healthy: has(status.observedGeneration)

- group: apps.kruise.io
  kinds: [BroadcastJob]
  stuckAfter: 0s
  state: status.phase
  states: {healthy: [completed], progressing: [running], degraded: [failed], suspended: [paused]}
  checks:
    - degraded: number(status.failed) > 0 && text(status.phase) != 'running'
      reason: PodsFailed

- group: apps.kruise.io
  kinds: [AdvancedCronJob]
  checks:
    - suspended: flag(spec.paused)
    - healthy: text(status.lastScheduleTime) + text(status.type) != ''
    - degraded: has(status.lastScheduleTime) && size(items(status.active)) == 0
      due: "nextRun((has(spec.timeZone) ? 'CRON_TZ=' + spec.timeZone + ' ' : '') + text(spec.schedule), status.lastScheduleTime)"
      after: 1h
      reason: ScheduleOverdue
      message: "'its last run began at ' + text(status.lastScheduleTime)"

- group: game.kruise.io
  kinds: [GameServerSet]
  wanted: spec.replicas
  ready: "has(status.readyReplicas) ? status.readyReplicas : status.updatedReadyReplicas"

- group: game.kruise.io
  kinds: [GameServer]
  state: status.currentState
  states: {healthy: [Ready], progressing: [Creating, Updating, Deleting, PreDelete, PreUpdate], degraded: [NotReady, Crash], unknown: [Unknown]}
  checks:
    - degraded: text(status.currentState) == 'Ready' && items(status.podStatus.conditions).exists(c, text(c.type).endsWith('Ready') && text(c.status) == 'False')
      from: status.podStatus.conditions.filter(c, text(c.status) == 'False')
      reason: PodNotReady

- group: leaderworkerset.x-k8s.io
  kinds: [LeaderWorkerSet]

- group: agones.dev
  kinds: [Fleet]
  wanted: spec.replicas
  ready: number(status.readyReplicas) + number(status.allocatedReplicas) + number(status.reservedReplicas)

- group: apiextensions.k8s.io
  clusterKinds: [CustomResourceDefinition]
  checks:
    - progressing: isTrue('Terminating')
      condition: Terminating
    - degraded: isFalse('NamesAccepted')
      condition: NamesAccepted
    - degraded: isTrue('NonStructuralSchema')
      condition: NonStructuralSchema
