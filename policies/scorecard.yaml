# The checks that every service is graded on. Whatever matches `where` must also match `check`.
# Both are written as a query's `where`. A tenant adds its own, or replaces one of these by name.
# docs/services.md lists the facets that a rule can read.

- name: owner
  description: It has an owner.
  check: {owner: {exists: true}}
  fix: Set spec.owner in catalog-info.yaml, or label the workload with team.

- name: runbook
  description: It has a runbook.
  where:
    any_of: [{type: {exists: false}}, {type: {not_in: [library, documentation]}}]
  check: {runbook: {exists: true}}
  fix: Add runbooks/NAME.md to its repository, or set the annotation rollcall/runbook.

- name: requests
  description: Every container requests CPU and memory.
  check: {requests_set: true}
  fix: Set resources.requests.cpu and .memory on each container.

- name: limits
  description: Every container has a memory limit.
  check: {memory_limit: {exists: true}}
  fix: Set resources.limits.memory on each container.

- name: probes
  description: It has a readiness and a liveness probe.
  where: {kind: [Deployment, StatefulSet, DaemonSet, Rollout]}
  check: {has_readiness_probe: true, has_liveness_probe: true}
  fix: Add readinessProbe and livenessProbe to the main container.

- name: pinned_images
  description: Every image is pinned to a version or a digest.
  check: {images_pinned: true}
  fix: Replace a missing or moving tag, such as latest, with a version or a digest.

- name: non_root
  description: No container may run as root.
  check: {non_root: true}
  fix: Set securityContext.runAsNonRoot to true on the pod.

- name: network_policy
  description: A network policy selects its pods.
  check: {no_network_policy: false}
  fix: Add a NetworkPolicy whose podSelector matches its pods.

- name: replicas
  description: It runs more than one replica in production.
  where: &serving-in-production
    kind: [Deployment, StatefulSet, Rollout]
    replicas: {gt: 0}
    any_of: [{environment: {prefix: prod}}, {environment: [Prod, Production, PROD, prd, live]}]
  check: {replicas: {gt: 1}}
  fix: Raise spec.replicas, or its autoscaler's minReplicas, to 2 or more.

- name: pdb
  description: A PodDisruptionBudget covers it in production.
  where: *serving-in-production
  check: {has_pdb: true}
  fix: Add a PodDisruptionBudget whose selector matches its pods.

- name: gitops_sync
  description: What GitOps deploys is in sync.
  where: {gitops_tool: {exists: true}}
  check: {sync_status: Synced}
  fix: Sync its application, or commit the change that was made in the cluster.
