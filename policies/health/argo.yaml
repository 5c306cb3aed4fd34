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
    - progressing: isFalse('ResourcesUpToDate')
      condition: ResourcesUpToDate

- group: argoproj.io
  kinds: [Workflow]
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
    - healthy: text(status.lastScheduledTime) != '' || text(status.phase) == 'Active'

- group: argoproj.io
  kinds: [AnalysisRun, Experiment]
  stuckAfter: 0s
  state: status.phase
  message: "text(status.message) != '' ? [status.message] : status.metricResults.filter(m, text(m.phase) != 'Successful').map(m, text(m.name) + ' is ' + text(m.phase))"
  states: {healthy: [Successful], progressing: [Pending, Running], degraded: [Failed, Error], unknown: [Inconclusive]}

- group: argoproj.io
  kinds: [EventBus, EventSource, Sensor]
  resources: {EventBus: eventbus}
  checks:
    - &anyConditionFalse
      degraded: items(status.conditions).exists(c, text(c.status) == 'False')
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
    - progressing: items(status.conditions).exists(c, text(c.status) == 'False')
      from: status.conditions.filter(c, text(c.status) == 'False')

- group: numaplane.numaproj.io
  kinds: [PipelineRollout, MonoVertexRollout, ISBServiceRollout, NumaflowControllerRollout]
  state: status.phase
  states: {healthy: [Deployed], progressing: [Pending], degraded: [Failed]}
  checks:
    - degraded: text(status.phase) == 'Failed'
      reason: Failed
    - degraded: isFalse('ChildResourcesHealthy') && reason('ChildResourcesHealthy') != 'Progressing'
      condition: ChildResourcesHealthy
    - progressing: isFalse('ChildResourcesHealthy')
      condition: ChildResourcesHealthy
