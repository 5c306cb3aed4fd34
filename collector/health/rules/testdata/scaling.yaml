- {kind: ScaledObject.keda.sh, is: Healthy; scales shop/Deployment.apps/web, conditions: Ready=True Active=False/ScalerNotActive, spec: {scaleTargetRef: {name: web}}}
- {kind: ScaledObject.keda.sh, is: Degraded FallbackExists, conditions: Ready=True Fallback=True/FallbackExists}
- {kind: NodeClaim.karpenter.sh, is: Degraded InsufficientCapacityError, conditions: Launched=Unknown/InsufficientCapacityError Ready=Unknown}
- {kind: NodeClaim.karpenter.sh, is: Progressing NotReady, conditions: Launched=True Ready=Unknown, age: 5m}
- kind: NodePool.karpenter.sh
  is: Degraded UnhealthyDependents; uses /EC2NodeClass.karpenter.k8s.aws/default
  conditions: Ready=False/UnhealthyDependents
  spec: {template: {spec: {nodeClassRef: {name: default}}}}
