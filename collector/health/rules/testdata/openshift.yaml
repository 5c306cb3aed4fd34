- {kind: DeploymentConfig.apps.openshift.io, is: Degraded ProgressDeadlineExceeded; 1/1, conditions: Available=True Progressing=False/ProgressDeadlineExceeded, spec: {replicas: 1}, status: {readyReplicas: 1}}
- kind: Route.route.openshift.io
  is: Degraded HostAlreadyClaimed; routes shop/Service/web; shop.example.com
  spec: {host: shop.example.com, to: {kind: Service, name: web}}
  status: {ingress: [{conditions: [{type: Admitted, status: "False", reason: HostAlreadyClaimed}]}]}
- {kind: ClusterOperator.config.openshift.io, is: Healthy, conditions: Available=True Degraded=False Upgradeable=False}
- {kind: Subscription.operators.coreos.com, is: Degraded ConstraintsNotSatisfiable, conditions: ResolutionFailed=True/ConstraintsNotSatisfiable}
