# Operators that make resources of a cloud. Their kinds run into thousands, so most rules cover whole groups.
- groups: ["*.crossplane.io", "*.upbound.io"]
  statusOptional: true
  stuckAfter: 1h
  checks: &crossplane
    - suspended: reason('Synced') == 'ReconcilePaused'
      condition: Synced
    - degraded: isFalse('Synced')
      condition: Synced
    - degraded: isFalse('LastAsyncOperation')
      condition: LastAsyncOperation
    - degraded: isFalse('Healthy')
      condition: Healthy
    - degraded: isFalse('Installed') && !reason('Installed').startsWith('Inactive')
      condition: Installed
      after: 10m
    - degraded: isFalse('Ready') && reason('Ready') == 'Unavailable'
      condition: Ready
    - progressing: isFalse('Ready') || isTrue('Synced') && !isTrue('Ready')
      condition: Ready
  references:
    - {type: produces, kind: Secret, to: spec.writeConnectionSecretToRef}

- group: pkg.crossplane.io
  clusterKinds: [Provider, Configuration, Function]
  checks: *crossplane

- group: stacks.crossplane.io
  checks:
    - degraded: has(status.conditionedStatus) && isFalse(status.conditionedStatus, 'Synced')
      from: condition(status.conditionedStatus, 'Synced')
    - healthy: has(status.conditionedStatus) && isTrue(status.conditionedStatus, 'Ready')

- group: apiextensions.crossplane.io
  clusterKinds: [CompositeResourceDefinition]

- group: "*.cnrm.cloud.google.com"
  stuckAfter: 1h
  checks:
    - degraded: has(status.healthy) && !flag(status.healthy)
      reason: Unhealthy
      message: status.errors
    - healthy: flag(status.healthy)
    - progressing: isFalse('Ready') && reason('Ready') in ['Updating', 'Creating', 'Deleting', 'DependencyNotReady']
      condition: Ready
    - suspended: reason('Ready') == 'Unmanaged'
      condition: Ready
    - degraded: isFalse('Ready')
      condition: Ready

- group: "*.services.k8s.aws"
  stuckAfter: 1h
  checks:
    - degraded: isTrue('ACK.Terminal')
      condition: ACK.Terminal
      reason: Terminal
    - degraded: isTrue('ACK.Recoverable')
      condition: ACK.Recoverable
      reason: Retrying
    - healthy: isTrue('ACK.ResourceSynced') && !isFalse('Ready')
    - progressing: has(condition('ACK.ResourceSynced').status)
      condition: ACK.ResourceSynced
      reason: NotSynced

- group: services.cloud.sap.com
  kinds: [ServiceInstance, ServiceBinding]
  checks:
    - degraded: isTrue('Failed')
      condition: Failed
    - progressing: isFalse('Succeeded') && reason('Succeeded').endsWith('InProgress')
      condition: Succeeded
  references:
    - {type: produces, kind: Secret, to: spec.secretName}

- group: iammanager.keikoproj.io
  kinds: [Iamrole]
  state: status.state
  message: status.errorDescription
  states: {healthy: [Ready], degraded: [Error, PolicyNotAllowed, RolesMaxLimitReached, RoleNameNotAvailable]}
