# Operators that make clusters and machines.
- group: cluster.x-k8s.io
  kinds: [Cluster, Machine, MachinePool, MachineDeployment]
  state: status.phase
  stuckAfter: 1h
  states:
    healthy: [Provisioned, Running]
    progressing: [Pending, Provisioning, ScalingUp, ScalingDown, Scaling, Updating, Deleting]
    degraded: [Failed]
    unknown: [Unknown]
  checks:
    - &paused
      suspended: flag(spec.paused) || isTrue('Paused') || 'cluster.x-k8s.io/paused' in metadata.?annotations.orValue({})
      reason: Paused
    - &failure
      degraded: text(status.failureReason) != '' || text(status.failureMessage) != '' || text(status.phase) == 'Failed'
      reason: Failed
    # A condition's severity tells a fault from a wait.
    - &fault
      degraded: isFalse('Ready') && text(condition('Ready').severity) in ['Error', 'Warning'] && !reason('Ready').matches('^(Scaling|Waiting|RollingUpdate)')
      condition: Ready
    - &waiting
      progressing: isFalse('Ready')
      condition: Ready
    - progressing: isFalse('Available')
      condition: Available
    - progressing: kind == 'Machine' && text(status.phase) == 'Provisioned'
      reason: WaitingForNode
    # A pool that an autoscaler of the cloud manages is in this phase for good.
    - healthy: kind == 'MachinePool' && text(status.phase) == 'Scaling' && isTrue('Ready')

- group: cluster.x-k8s.io
  kinds: [MachineHealthCheck]
  checks:
    - *paused
    - degraded: isFalse('RemediationAllowed')
      condition: RemediationAllowed
    - degraded: number(status.currentHealthy) < number(status.expectedMachines)
      reason: MachinesUnhealthy
      message: "text(number(status.currentHealthy)) + ' of ' + text(status.expectedMachines) + ' machines are healthy'"
    - healthy: has(status.expectedMachines) || isTrue('RemediationAllowed')

- group: controlplane.cluster.x-k8s.io
  kinds: [KubeadmControlPlane, AWSManagedControlPlane]
  stuckAfter: 1h
  checks:
    - *paused
    - *failure
    - *fault
    - *waiting
    - progressing: isTrue('EKSControlPlaneUpdating') || isTrue('EKSControlPlaneCreating')
      reason: Updating
    - healthy: flag(status.ready) && !isFalse('Available')

- group: addons.cluster.x-k8s.io
  kinds: [ClusterResourceSet]
  checks:
    - degraded: isFalse('ResourcesApplied')
      condition: ResourcesApplied
    - healthy: isTrue('ResourcesApplied')
      condition: ResourcesApplied

- group: core.gardener.cloud
  kinds: [Shoot]
  stuckAfter: 0s
  # Gardener sums up the conditions, with their thresholds, in this label.
  state: metadata.labels['shoot.gardener.cloud/status']
  states: {healthy: [healthy], progressing: [progressing], degraded: [unhealthy], unknown: [unknown]}
  message: "[items(status.lastErrors).map(e, text(e.description)), items(status.conditions).filter(c, text(c.status) == 'False').map(c, text(c.message))]"
  checks:
    - degraded: text(status.lastOperation.state) in ['Failed', 'Error']
      reason: OperationFailed
    - suspended: flag(status.hibernated)
      reason: Hibernated

- group: nmstate.io
  clusterKinds: [NodeNetworkConfigurationPolicy]
  checks:
    - degraded: isTrue('Degraded')
      condition: Degraded
    - progressing: isTrue('Progressing')
      condition: Progressing
    - suspended: reason('Available') == 'NoMatchingNode' || isTrue('Ignored')
      reason: NoMatchingNode

- group: kubevirt.io
  kinds: [VirtualMachine]
  state: status.printableStatus
  states:
    healthy: [Running]
    progressing: [Provisioning, Starting, Stopping, Terminating, Migrating, WaitingForVolumeBinding, WaitingForReceiver]
    degraded: [CrashLoopBackOff, ErrorUnschedulable, ErrImagePull, ImagePullBackOff, ErrorPvcNotFound, ErrorDataVolumeNotFound, DataVolumeError]
    suspended: [Stopped, Paused]
    unknown: [Unknown]
  checks:
    - degraded: isTrue('Failure')
      condition: Failure
    - suspended: isTrue('Paused') || text(spec.runStrategy) == 'Halted' || has(spec.running) && !flag(spec.running)
      reason: Stopped

- group: kubevirt.io
  kinds: [VirtualMachineInstance]
  state: status.phase
  states: {healthy: [Running], progressing: [Pending, Scheduling, Scheduled], degraded: [Failed], suspended: [Succeeded]}
  checks:
    - suspended: isTrue('Paused')
      condition: Paused
    - degraded: text(status.phase) == 'Unknown'
      reason: NodeUnreachable
    - degraded: reason('PodScheduled') == 'Unschedulable'
      condition: PodScheduled
    - progressing: text(status.phase) == 'Running' && isFalse('Ready')
      condition: Ready
