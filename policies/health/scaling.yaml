- group: keda.sh
  kinds: [ScaledObject, ScaledJob]
  checks:
    - suspended: isTrue('Paused')
      condition: Paused
    - degraded: isFalse('Ready') || reason('Ready') == 'PartialTriggerError'
      condition: Ready
    # It holds a fixed number of replicas, because it cannot read its metrics.
    - degraded: isTrue('Fallback')
      condition: Fallback
  references:
    - {type: scales, kind: Deployment.apps, to: spec.scaleTargetRef}

- group: autoscaling.k8s.io
  kinds: [VerticalPodAutoscaler]
  checks:
    - degraded: isTrue('ConfigUnsupported')
      condition: ConfigUnsupported
    - suspended: isTrue('NoPodsMatched')
      condition: NoPodsMatched
    - healthy: isTrue('RecommendationProvided')
      condition: RecommendationProvided
    - progressing: isFalse('RecommendationProvided')
      condition: RecommendationProvided
      after: 0s

- group: karpenter.sh
  clusterKinds: [NodePool]
  checks:
    - degraded: isFalse('Ready')
      condition: Ready
    - atRisk: isFalse('NodeRegistrationHealthy')
      condition: NodeRegistrationHealthy
  references: &nodeClass
    - {type: uses, kind: EC2NodeClass.karpenter.k8s.aws, to: "kind == 'NodePool' ? spec.template.spec.nodeClassRef : spec.nodeClassRef"}

- group: karpenter.sh
  clusterKinds: [NodeClaim]
  stuckAfter: 15m
  checks:
    - progressing: has(metadata.deletionTimestamp)
      reason: Terminating
      after: 0s
    - degraded: isFalse('Launched') || !isTrue('Launched') && reason('Launched').matches('Failed|Error|Insufficient|NotReady')
      condition: Launched
    - degraded: isFalse('Ready')
      condition: Ready
      after: 10m
    - progressing: isTrue('Launched') && !isTrue('Ready')
      condition: Ready
  references: *nodeClass

- {group: karpenter.k8s.aws, clusterKinds: [EC2NodeClass]}
- {group: karpenter.azure.com, clusterKinds: [AKSNodeClass]}

- group: datadoghq.com
  kinds: [DatadogMetric]
  checks:
    - degraded: isTrue('Error')
      condition: Error
    - degraded: isFalse('Valid')
      condition: Valid
