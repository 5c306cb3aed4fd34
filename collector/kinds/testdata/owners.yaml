# Workloads of controllers that are not built in.

- name: a custom Deployment beside a built-in one of the same name
  facts: {Deployment/web status: Healthy, Deployment.example.com/web status: Degraded}
  objects:
    - &web {kind: Deployment, metadata: {name: web, labels: {team: shoppers}}, status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1},
         spec: {template: {metadata: {labels: {app: web}}, spec: &pod {containers: [{name: app, ports: [{name: http, containerPort: 8080}]}]}}}}
    - {kind: Pod, metadata: {name: helper, ownerReferences: [{apiVersion: example.com/v1, kind: Deployment, name: web}]}, spec: *pod,
         status: &crashing {phase: Running, containerStatuses: [{name: app, state: {waiting: {reason: CrashLoopBackOff}}}]}}

- name: ready pods of an owner that says it is failing
  want: {Database/db: "Degraded FailingOver: no primary"}
  facts: {Database/db ready: 1/3, Database/db judged_by: conditions}
  objects:
    - &db {apiVersion: example.com/v1, kind: Database, metadata: {name: db}, spec: {replicas: 3},
         status: {conditions: [{type: Ready, status: "False", reason: FailingOver, message: no primary, lastTransitionTime: <-40m>}]}}
    - &member {kind: Pod, metadata: {name: db-1, ownerReferences: &ofDB [{apiVersion: example.com/v1, kind: Database, name: db}]}, spec: *pod, status: {phase: Running}}

- name: a failing pod says more than its owner
  want: {Database/db: Degraded CrashLoopBackOff}
  objects: [*db, {<<: *member, status: *crashing}]

- name: an owner that was not read
  want: {Database/db: Healthy OwnerNotRead}
  objects: [*member]

- name: a setup Job that failed long ago, beside pods that serve
  want: {Database/db: Healthy}
  facts: {Database/db ready: 1/1}
  objects:
    - {<<: *db, spec: {}, status: {conditions: [{type: Ready, status: "True"}]}}
    - *member
    - {kind: Job, metadata: {name: db-init, ownerReferences: *ofDB}, spec: {template: {spec: *pod}}, status: {conditions: [{type: Failed, status: "True"}]}}

- name: an owner that is refused its pods
  want: {CloneSet/ranker: "Degraded FailedCreate: quota"}
  facts: {CloneSet/ranker ready: 1/5}
  objects:
    - &cloneSet {apiVersion: apps.kruise.io/v1alpha1, kind: CloneSet, metadata: {name: ranker, creationTimestamp: <-9h>}, spec: {replicas: 5, template: {spec: *pod}},
         status: {observedGeneration: 1, readyReplicas: 1, conditions: [{type: FailedScale, status: "True", message: over quota, lastTransitionTime: <-2h>}]}}
    - {<<: *member, metadata: {name: ranker-a, ownerReferences: [{apiVersion: apps.kruise.io/v1alpha1, kind: CloneSet, name: ranker}]}}

- name: one with no pods at all, and no word of why
  want: {CloneSet/ranker: "Degraded MinimumReplicasUnavailable: 0 of 5"}
  facts: {CloneSet/ranker ready: 0/5}
  objects: [{<<: *cloneSet, status: {observedGeneration: 1}}, &noPods {kind: PodList, items: []}]

- name: a DeploymentConfig with the failed deployer of an earlier revision
  want: {DeploymentConfig/portal: Healthy, ReplicationController/portal-3: absent, Pod/portal-3-deploy: absent}
  objects:
    - {apiVersion: apps.openshift.io/v1, kind: DeploymentConfig, metadata: {name: portal}, spec: {replicas: 1, template: {spec: *pod}},
         status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, conditions: [{type: Available, status: "True"}]}}
    - {kind: ReplicationController, metadata: {name: portal-3, ownerReferences: &ofPortal [{apiVersion: apps.openshift.io/v1, kind: DeploymentConfig, name: portal}]}, spec: {replicas: 0}}
    - {kind: ReplicationController, metadata: {name: portal-4, ownerReferences: *ofPortal}}
    - {kind: Pod, metadata: {name: portal-3-deploy, labels: {openshift.io/deployer-pod-for.name: portal-3}}, spec: *pod, status: {phase: Failed}}
    - {<<: *member, metadata: {name: portal-4-a, ownerReferences: [{kind: ReplicationController, name: portal-4}]}}

- name: a Workflow whose exit handler runs after its step has failed
  want: {Workflow/etl: Degraded WorkflowFailed}
  objects:
    - {apiVersion: argoproj.io/v1alpha1, kind: Workflow, metadata: {name: etl}, status: {phase: Running, nodes: {etl: {phase: Failed, finishedAt: <-3m>}}}}
    - &step {<<: *member, metadata: {name: etl-exit, ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: Workflow, name: etl}]}}

- name: a Workflow that succeeded, though its last pod failed
  want: {Workflow/etl: Healthy}
  objects: [{apiVersion: argoproj.io/v1alpha1, kind: Workflow, metadata: {name: etl}, status: {phase: Succeeded}}, {<<: *step, status: {phase: Failed}}]

- name: the pods of a vcluster, all owned by its Service
  want: {VirtualDeployment/billing-x-default-x-dev: Degraded CrashLoopBackOff, Pod/debug-x-default-x-dev: Healthy}
  objects:
    - kind: Pod
      metadata:
        name: billing-7c9d5-k2x7p-x-default-x-dev
        labels: {vcluster.loft.sh/managed-by: dev}
        annotations: {vcluster.loft.sh/namespace: default, vcluster.loft.sh/owner-set-kind: ReplicaSet, vcluster.loft.sh/owner-set-name: billing-7c9d5}
        ownerReferences: &ofService [{apiVersion: v1, kind: Service, name: dev}]
      spec: *pod
      status: *crashing
    - {<<: *member, metadata: {name: debug-x-default-x-dev, ownerReferences: *ofService}}

- name: a Deployment for which Flagger's copy serves
  want: {Deployment/web: "Suspended ScaledToZero: web-primary serves in its place, and is Degraded CrashLoopBackOff"}
  edges: [Canary/web owns Deployment/web-primary]
  objects:
    - {<<: *web, spec: {replicas: 0, template: {spec: *pod}}}
    - {<<: *web, metadata: {name: web-primary, ownerReferences: [{apiVersion: flagger.app/v1beta1, kind: Canary, name: web}]}}
    - {kind: Pod, metadata: {name: p, ownerReferences: [{kind: ReplicaSet, name: web-primary-5d9f7}]}, spec: *pod, status: *crashing}
