# Batch and stream processing.
- group: sparkoperator.k8s.io
  kinds: [SparkApplication]
  series: metadata.labels['sparkoperator.k8s.io/scheduled-app-name']
  stuckAfter: 0s
  state: status.applicationState.state
  message: status.applicationState.errorMessage
  since: status.terminationTime
  states:
    healthy: [RUNNING, COMPLETED]
    progressing: [SUBMITTED, PENDING_RERUN, INVALIDATING, SUCCEEDING, SUSPENDING, RESUMING]
    degraded: [FAILED, FAILING, SUBMISSION_FAILED]
    suspended: [SUSPENDED]
    unknown: [UNKNOWN]

- group: sparkoperator.k8s.io
  kinds: [ScheduledSparkApplication]
  state: status.scheduleState
  states: {healthy: [Scheduled], degraded: [FailedValidation]}
  checks:
    - suspended: flag(spec.suspend)
    - degraded: has(status.nextRun) && text(spec.concurrencyPolicy) != 'Forbid'
      due: status.nextRun
      after: 1h
      reason: ScheduleOverdue
      message: "'a run was due at ' + text(status.nextRun)"

- group: flink.apache.org
  kinds: [FlinkDeployment, FlinkSessionJob]
  state: status.jobStatus.state
  message: "[text(status.error), text(status.reconciliationStatus.error)]"
  states:
    healthy: [RUNNING, FINISHED]
    progressing: [CREATED, INITIALIZING, RECONCILING, CANCELLING]
    degraded: [FAILED, FAILING, RESTARTING]
    suspended: [SUSPENDED, CANCELED]
  checks:
    - suspended: text(spec.job.state) == 'suspended' || text(status.lifecycleState) == 'SUSPENDED'
    - degraded: text(status.jobManagerDeploymentStatus) == 'ERROR' || text(status.lifecycleState) == 'FAILED'
      reason: DeploymentFailed
    - degraded: text(status.error) + text(status.reconciliationStatus.error) != '' && !(text(status.jobStatus.state) in ['RUNNING', 'FINISHED'])
      reason: DeploymentFailed
    - degraded: text(status.lifecycleState) in ['ROLLING_BACK', 'ROLLED_BACK']
      reason: RolledBack
    - progressing: text(status.jobManagerDeploymentStatus) in ['DEPLOYING', 'DEPLOYED_NOT_READY']
      reason: Deploying
    # A session cluster has no job of its own.
    - healthy: text(status.jobManagerDeploymentStatus) == 'READY' && text(status.jobStatus.state) == ''

- group: ray.io
  kinds: [RayCluster, RayService]

- group: ray.io
  kinds: [RayJob]
  stuckAfter: 0s
  state: "text(status.jobStatus) == 'FAILED' ? 'Failed' : status.jobDeploymentStatus"
  since: status.endTime
  states: {healthy: [Complete], progressing: [Initializing, Running, Retrying, Waiting, Suspending], degraded: [Failed, ValidationFailed], suspended: [Suspended]}

- group: kubeflow.org
  kinds: [TFJob, PyTorchJob, MPIJob, XGBoostJob]
  stuckAfter: 0s
  checks:
    - degraded: isTrue('Failed')
      condition: Failed
    - healthy: isTrue('Succeeded')
      condition: Succeeded
    - suspended: isTrue('Suspended')
    - progressing: isTrue('Created') || isTrue('Running')
      reason: Running

- group: batch.volcano.sh
  kinds: [Job]
  stuckAfter: 0s
  state: status.state.phase
  message: status.state.message
  since: status.state.lastTransitionTime
  states:
    healthy: [Completed]
    progressing: [Pending, Running, Restarting, Completing, Aborting, Terminating]
    degraded: [Failed]
    suspended: [Aborted, Terminated]
