# OpenShift, and the Operator Lifecycle Manager.
- group: apps.openshift.io
  kinds: [DeploymentConfig]
  wanted: spec.replicas
  ready: "has(status.readyReplicas) ? status.readyReplicas : status.availableReplicas"
  checks:
    - degraded: isTrue('ReplicaFailure')
      condition: ReplicaFailure
    - degraded: isFalse('Progressing') && reason('Progressing') != 'RolloutCancelled'
      condition: Progressing
    - suspended: flag(spec.paused)
      reason: Paused
    - suspended: has(spec.replicas) && number(spec.replicas) == 0
      reason: ScaledToZero
    - progressing: has(condition('Progressing').status) && !(reason('Progressing') in ['NewReplicationControllerAvailable', 'RolloutCancelled'])
      condition: Progressing

- group: route.openshift.io
  kinds: [Route]
  credentials: [Route]
  hosts: spec.host
  checks:
    - degraded: items(status.ingress).exists(i, isFalse(i, 'Admitted'))
      from: status.ingress.filter(i, isFalse(i, 'Admitted')).map(i, condition(i, 'Admitted'))
    - healthy: items(status.ingress).exists(i, isTrue(i, 'Admitted'))
  references:
    - {type: routes, kind: Service, to: "[spec.to, items(spec.alternateBackends)]"}

- group: build.openshift.io
  kinds: [Build]
  series: metadata.labels['openshift.io/build-config.name']
  stuckAfter: 0s
  state: status.phase
  since: status.completionTimestamp
  states: {healthy: [Complete], progressing: [New, Pending, Running], degraded: [Failed, Error], suspended: [Cancelled]}

- group: config.openshift.io
  clusterKinds: [ClusterOperator, ClusterVersion]
  stuckAfter: 0s
  checks: &operator
    - degraded: isTrue('Degraded')
      condition: Degraded
    - degraded: isTrue('Failing')
      condition: Failing
    - progressing: isTrue('Progressing')
      condition: Progressing
    - degraded: isFalse('Available')
      condition: Available
    - healthy: isTrue('Available')
      condition: Available

- {group: operator.openshift.io, kinds: [IngressController], checks: *operator}

- group: machineconfiguration.openshift.io
  clusterKinds: [MachineConfigPool]
  stuckAfter: 0s
  checks:
    - degraded: isTrue('Degraded')
      condition: Degraded
    - suspended: flag(spec.paused)
    - progressing: isTrue('Updating')
      condition: Updating
    - healthy: isTrue('Updated')
      condition: Updated

- group: machine.openshift.io
  kinds: [Machine]
  state: status.phase
  states: {healthy: [Running], progressing: [Provisioning, Provisioned, Deleting], degraded: [Failed]}

- group: operators.coreos.com
  kinds: [Subscription]
  state: status.state
  states: {healthy: [AtLatestKnown], progressing: [UpgradePending, UpgradeAvailable], degraded: [UpgradeFailed]}
  checks:
    - degraded: items(status.conditions).exists(c, text(c.status) == 'True' && text(c.type).matches('Failed$|Unhealthy$'))
      from: status.conditions.filter(c, text(c.status) == 'True' && text(c.type).matches('Failed$|Unhealthy$'))
    # OLM prunes old plans, so one that is missing matters only while it is being waited for.
    - degraded: isTrue('InstallPlanMissing') && text(status.state) != 'AtLatestKnown'
      condition: InstallPlanMissing
    # With manual approval, the installed version runs on while an upgrade waits.
    - healthy: reason('InstallPlanPending') == 'RequiresApproval' && text(status.installedCSV) != ''
    - suspended: isTrue('InstallPlanPending') && reason('InstallPlanPending') == 'RequiresApproval'
      condition: InstallPlanPending

- group: operators.coreos.com
  kinds: [CatalogSource]
  state: status.connectionState.lastObservedState
  states: {healthy: [READY, IDLE], progressing: [CONNECTING], degraded: [TRANSIENT_FAILURE]}

# OLM copies this kind into every namespace, and only the original counts.
- group: operators.coreos.com
  kinds: [ClusterServiceVersion]
  state: status.phase
  since: status.lastTransitionTime
  states: {healthy: [Succeeded], progressing: [Pending, InstallReady, Installing, Replacing, Deleting], degraded: [Failed], unknown: [Unknown]}
  checks:
    - suspended: text(status.reason) == 'Copied'
      reason: Copied
