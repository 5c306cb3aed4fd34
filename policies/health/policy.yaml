# Policy engines. A policy that is not ready enforces nothing, or blocks what it should allow.
- group: kyverno.io
  kinds: [Policy]
  clusterKinds: [ClusterPolicy]
  checks:
    - degraded: isFalse('Ready')
      condition: Ready
    - healthy: flag(status.ready)
    - progressing: has(status.ready) && !isTrue('Ready')
      reason: NotReady

- group: policies.kyverno.io
  clusterKinds: [ValidatingPolicy, MutatingPolicy, ImageValidatingPolicy]
  checks:
    - healthy: flag(status.conditionStatus.ready)
    - degraded: items(status.conditionStatus.conditions).exists(c, text(c.status) == 'False')
      from: status.conditionStatus.conditions.filter(c, text(c.status) == 'False')

- group: templates.gatekeeper.sh
  clusterKinds: [ConstraintTemplate]
  checks:
    - degraded: items(status.byPod).exists(p, size(items(p.errors)) > 0)
      reason: Invalid
      message: status.byPod.map(p, items(p.errors).map(e, text(e.message))).flatten().distinct()
    - healthy: flag(status.created)

- group: policy.open-cluster-management.io
  kinds: [Policy, ConfigurationPolicy, OperatorPolicy, CertificatePolicy]
  state: status.compliant
  states: {healthy: [Compliant], progressing: [Pending, Terminating], degraded: [NonCompliant]}
  checks:
    - suspended: flag(spec.disabled)
