# Nothing to judge by.
- {is: none}
- {is: none, status: {endpoint: a, phase: Blue}}
- {is: none, conditions: Scheduled=True Upgradeable=False}
- {is: none, conditions: Failed=False/NoError}
# Either polarity.
- {is: Healthy, conditions: Ready=True Degraded=False NoErrors=True}
- {is: Degraded NotReady, conditions: Ready=False}
- {is: Degraded DiskFull, conditions: Available=True Degraded=True/DiskFull}
- {is: Degraded ReconcileError, conditions: Ready=True Synced=False/ReconcileError}
- {is: Degraded PublishFailed, conditions: Published=False/PublishFailed}
- {is: Degraded NotProxyReady, conditions: DatabaseReady=True ProxyReady=False}
- {is: Healthy, conditions: Ready=False Ready=True}
- is: Healthy
  status:
    conditions:
      - {type: Error, status: "True", lastTransitionTime: "2026-03-01T00:00:00Z"}
      - {type: Ready, status: true, lastTransitionTime: "2026-03-02T00:00:00Z"}
- {is: Degraded Conflicted, status: {ancestors: [{conditions: [{type: Accepted, status: "False", reason: Conflicted}]}]}}
- is: Healthy
  status:
    parents:
      - {conditions: [{type: Accepted, status: "False", observedGeneration: 1}]}
      - {conditions: [{type: Accepted, status: "True", observedGeneration: 2}]}
# Time to settle, and to finish.
- {is: Progressing Failed, conditions: Ready=False/Failed, age: 119s}
- {is: Degraded Failed, conditions: Ready=False/Failed, age: 2m}
- {is: Degraded Failed, conditions: Ready=False/Failed, age: 0s, alone: true}
- {is: Progressing Failed, status: {phase: Failed}, age: 5s}
- {is: Progressing Creating, conditions: Ready=False/Creating, age: 29m59s}
- {is: Degraded Creating, conditions: Ready=False/Creating, age: 30m}
- {is: Progressing Creating, conditions: Ready=False/Creating, alone: true}
- {is: Progressing Running, conditions: Succeeded=Unknown/Running}
# Phase, generation, suspension and replicas.
- {is: Healthy, status: {state: RUNNING}}
- {is: Degraded Failed, conditions: Ready=True, status: {phase: Failed}}
- {is: Progressing NotReady, conditions: Ready=False, status: {phase: Provisioning}, age: 10m}
- {is: Progressing NotReconciled, conditions: Ready=True, metadata: {generation: 3}, status: {observedGeneration: 2}}
- {is: Degraded Failed, conditions: Ready=False/Failed, metadata: {generation: 3}, status: {observedGeneration: 2}}
- {is: Suspended Suspended, conditions: Ready=False/Failed, spec: {suspend: true}}
- {is: Suspended ClusterHibernated, conditions: Ready=False/ClusterHibernated}
- {is: Progressing ReplicasNotReady; 1/3, conditions: Ready=True, spec: {replicas: 3}, status: {readyReplicas: 1}}
- {is: Healthy; 3/3, spec: {replicas: 3}, status: {readyReplicas: 3}}
- {is: none, spec: {replicas: 3}, status: {replicas: 3}}
