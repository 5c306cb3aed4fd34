# Progressive delivery and pipelines.
- group: flagger.app
  kinds: [Canary]
  stuckAfter: 0s
  state: status.phase
  message: condition('Promoted').message
  since: condition('Promoted').lastTransitionTime
  states:
    healthy: [Initialized, Succeeded]
    progressing: [Initializing, Progressing, Promoting, Finalising, Terminating]
    degraded: [Failed]
    suspended: [Waiting, WaitingPromotion, Terminated]
  checks:
    - suspended: flag(spec.suspend)
  references:
    # Between releases the target has no pods, and a copy of it takes the traffic.
    - {type: scales, kind: Deployment.apps, to: spec.targetRef}
    - type: owns
      kind: Deployment.apps
      to: "{'apiVersion': text(spec.targetRef.apiVersion), 'kind': text(spec.targetRef.kind), 'name': spec.targetRef.name + '-primary'}"

- group: rollouts.kruise.io
  kinds: [Rollout]
  stuckAfter: 0s
  state: status.phase
  states: {healthy: [Healthy], progressing: [Initial, Progressing, Terminating, Disabling], suspended: [Disabled]}
  checks:
    - suspended: text(status.phase) == 'Progressing' && (text(status.canaryStatus.currentStepState) == 'StepPaused' || text(status.blueGreenStatus.currentStepState) == 'StepPaused' || flag(spec.strategy.paused))
      reason: Paused
    - degraded: text(status.phase) == 'Healthy' && isFalse('Succeeded')
      condition: Succeeded
      reason: RolledBack

- group: tekton.dev
  kinds: [PipelineRun, TaskRun]
  series: "['pipeline', 'pipelineTask', 'task'].map(label, text(metadata.labels['tekton.dev/' + label]))"
  stuckAfter: 0s
  checks:
    - suspended: reason('Succeeded').contains('Cancelled') || reason('Succeeded').contains('Stopped') || reason('Succeeded') == 'PipelineRunPending'
      condition: Succeeded
    - degraded: isFalse('Succeeded')
      condition: Succeeded
      after: 0s

- group: triggers.tekton.dev
  kinds: [EventListener]

- group: lifecycle.keptn.sh
  kinds: [KeptnTask, KeptnAppVersion, KeptnWorkloadVersion, KeptnWorkloadInstance, KeptnEvaluation]
  state: "has(status.overallStatus) ? status.overallStatus : status.status"
  states: {healthy: [Succeeded, Warning], progressing: [Pending, Progressing], degraded: [Failed], suspended: [Deprecated, Cancelled]}

- group: metrics.keptn.sh
  kinds: [Analysis]
  resources: {Analysis: analyses}
  state: status.state
  states: {progressing: [Pending, Progressing]}
  checks:
    - healthy: flag(status.pass) || flag(status.warning)
    - degraded: text(status.state) == 'Completed'
      reason: AnalysisFailed

- group: metrics.keptn.sh
  kinds: [KeptnMetric]
  checks:
    - degraded: text(status.errMsg) != ''
      reason: QueryFailed
      message: status.errMsg
    - healthy: text(status.value) != ''

- group: pulumi.com
  kinds: [Stack]
  credentials: [Stack]
  checks:
    - degraded: isTrue('Stalled')
      condition: Stalled
    - degraded: reason('Reconciling') == 'RetryingAfterFailure' || text(status.lastUpdate.state) == 'failed' && !isTrue('Reconciling')
      condition: Reconciling
      reason: UpdateFailed

- group: tower.ansible.com
  kinds: [AnsibleJob]
  stuckAfter: 0s
  state: status.ansibleJobResult.status
  states: {healthy: [successful], progressing: [new, pending, waiting, running], degraded: [failed, error, canceled]}

- group: work.karmada.io
  kinds: [ResourceBinding]
  clusterKinds: [ClusterResourceBinding]
  checks:
    - degraded: isFalse('Scheduled')
      condition: Scheduled
    - degraded: items(status.aggregatedStatus).exists(s, text(s.health) == 'Unhealthy')
      reason: Unhealthy
      message: status.aggregatedStatus.filter(s, text(s.health) == 'Unhealthy').map(s, 'unhealthy in ' + text(s.clusterName))
    - degraded: items(status.aggregatedStatus).exists(s, has(s.applied) && !flag(s.applied) || text(s.appliedMessage) != '')
      reason: NotApplied
      message: status.aggregatedStatus.filter(s, !flag(s.applied)).map(s, text(s.clusterName) + ' ' + text(s.appliedMessage))
    - progressing: isFalse('FullyApplied')
      condition: FullyApplied
    - healthy: isTrue('FullyApplied')
      condition: FullyApplied
