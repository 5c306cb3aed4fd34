# The Argo family, but for Application and Rollout, which the collector judges itself.
- group: argoproj.io
  kinds: [ApplicationSet]
  checks:
    - degraded: isTrue('ErrorOccurred')
      condition: ErrorOccurred
    - degraded: isFalse('ParametersGenerated')
      condition: ParametersGenerated
    - progressing: isTrue('RolloutProgressing')
      condition: RolloutProgressing
      after: 0s
    - healthy: isTrue('ResourcesUpToDate')
      condition: ResourcesUpToDate
    - degraded: isFalse('ResourcesUpToDate') && reason('ResourcesUpToDate').contains('Error')
      condition: ResourcesUpToDate
    - progressing: isFalse('ResourcesUpToDate')
      condition: ResourcesUpToDate

- group: argoproj.io
  kinds: [Workflow]
  series: "[text(metadata.labels['workflows.argoproj.io/cron-workflow']), text(spec.workflowTemplateRef.name), text(metadata.generateName)]"
  stuckAfter: 0s
  state: status.phase
  since: "text(status.finishedAt) != '' ? status.finishedAt : status.startedAt"
  states: {healthy: [Succeeded], progressing: [Pending, Running]}
  checks:
    - suspended: text(spec.shutdown) != '' && text(status.phase) in ['Failed', 'Error']
      reason: Stopped
    - degraded: text(status.phase) in ['Failed', 'Error']
      reason: WorkflowFailed
      after: 0s
    - suspended: flag(spec.suspend) && text(status.phase) != 'Succeeded'
    # The phase stays Running while an exit handler runs. The root node has the workflow's name.
    - degraded: text(status.nodes[metadata.name].phase) in ['Failed', 'Error'] && text(status.phase) == 'Running'
      reason: WorkflowFailed
      message: status.nodes[metadata.name].message
      since: status.nodes[metadata.name].finishedAt
      after: 0s

- group: argoproj.io
  kinds: [CronWorkflow]
  statusOptional: true
  checks:
    - suspended: flag(spec.suspend) || text(status.phase) == 'Stopped'
    - degraded: isTrue('SpecError')
      condition: SpecError
    - degraded: isTrue('SubmissionError')
      condition: SubmissionError
    - healthy: text(status.lastScheduledTime) != '' || text(status.phase) == 'Active' || isFalse('SpecError') || isFalse('SubmissionError') || isTrue('Completed')
    - degraded: has(spec.schedule) && text(status.lastScheduledTime) != '' && size(items(status.active)) == 0 && !has(spec.when)
      due: "nextRun((has(spec.timezone) ? 'CRON_TZ=' + spec.timezone + ' ' : '') + text(spec.schedule), status.lastScheduledTime)"
      after: 1h
      reason: ScheduleOverdue
      message: "'its last run began at ' + text(status.lastScheduledTime)"

- group: argoproj.io
  kinds: [AnalysisRun, Experiment]
  series: metadata.ownerReferences[0].name
  stuckAfter: 0s
  state: status.phase
  message: "text(status.message) != '' ? [status.message] : status.metricResults.filter(m, text(m.phase) != 'Successful').map(m, text(m.name) + ' is ' + text(m.phase))"
  states: {healthy: [Successful], progressing: [Pending, Running], degraded: [Failed, Error], unknown: [Inconclusive]}

- group: argoproj.io
  kinds: [EventBus, EventSource, Sensor]
  resources: {EventBus: eventbus}
  checks:
    - degraded: items(status.conditions).exists(c, text(c.status) == 'False')
      from: status.conditions.filter(c, text(c.status) == 'False')

- group: promoter.argoproj.io
  kinds:
    - ArgoCDCommitStatus
    - ChangeTransferPolicy
    - CommitStatus
    - GitCommitStatus
    - GitRepository
    - PromotionStrategy
    - PullRequest
    - ScmProvider
    - TimedCommitStatus
    - WebRequestCommitStatus
  clusterKinds: [ClusterScmProvider]
  checks:
    - degraded: isFalse('Ready')
      condition: Ready
    - progressing: "!isTrue('Ready') && size(status) > 0"
      condition: Ready
    # A gate that has failed holds back the promotion to its environment.
    - degraded: items(status.environments).exists(e, text(e.phase) == 'failure')
      reason: GateFailed
      message: status.environments.filter(e, text(e.phase) == 'failure').map(e, text(e.branch))
    - degraded: kind == 'PromotionStrategy' && isTrue('Ready') && number(condition('Ready').observedGeneration) >= number(metadata.generation) && size(items(status.environments)) == 0
      reason: NoEnvironments
    - degraded: kind == 'ArgoCDCommitStatus' && isTrue('Ready') && number(condition('Ready').observedGeneration) >= number(metadata.generation) && size(items(status.applicationsSelected)) == 0
      reason: NoApplications
    - progressing: ([status] + items(status.environments)).exists(e, text(e.active.dry.sha) != text(e.proposed.dry.sha)) || items(status.environments).exists(e, text(e.phase) == 'pending')
      reason: Promoting
      after: 0s
    # The phase of a CommitStatus is what it reports, and not how it is.
    - healthy: isTrue('Ready')
      condition: Ready

- group: kargo.akuity.io
  kinds: [Stage, Warehouse]
  checks:
    - degraded: text(status.health.status) == 'Unhealthy'
      reason: Unhealthy
      message: status.health.issues

- group: numaflow.numaproj.io
  kinds: [Pipeline, MonoVertex, Vertex, InterStepBufferService]
  resources: {Vertex: vertices, MonoVertex: monovertices}
  state: status.phase
  states: {healthy: [Running], progressing: [Pending, Pausing, Deleting], degraded: [Failed], suspended: [Paused]}
  checks:
    - degraded: text(status.phase) == 'Failed'
      reason: Failed
    - suspended: text(status.phase) == 'Paused'
      reason: Paused
    - degraded: text(metadata.labels['numaplane.numaproj.io/progressive-result-state']) == 'failed'
      reason: UpgradeFailed
    # The phase stays Running whatever becomes of the pods.
    - degraded: items(status.conditions).exists(c, text(c.status) == 'False')
      from: status.conditions.filter(c, text(c.status) == 'False')
      after: 10m

- group: numaplane.numaproj.io
  kinds: [PipelineRollout, MonoVertexRollout, ISBServiceRollout, NumaflowControllerRollout]
  state: status.phase
  states: {healthy: [Deployed], progressing: [Pending], degraded: [Failed]}
  checks:
    - degraded: text(status.phase) == 'Failed'
      reason: Failed
    - degraded: isFalse('ProgressiveUpgradeSucceeded')
      condition: ProgressiveUpgradeSucceeded
      reason: UpgradeFailed
    - degraded: isFalse('ChildResourcesHealthy') && reason('ChildResourcesHealthy') != 'Progressing'
      condition: ChildResourcesHealthy
    - progressing: isFalse('ChildResourcesHealthy')
      condition: ChildResourcesHealthy
