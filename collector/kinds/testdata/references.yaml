# What a pod names and does not find.

- name: a Secret
  want: {connected Secret/it: Degraded NotFound}
  objects:
    - &deployment {kind: Deployment, metadata: {name: web},
         spec: {replicas: 3, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, env: [{name: A, valueFrom: {secretKeyRef: {name: it, key: a}}}]}]}}},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3}}
    - &secretList {kind: SecretList, items: []}

- name: a key
  want: {connected Secret/it: "Degraded MissingKey: no key a"}
  objects:
    - *deployment
    - {kind: Secret, metadata: {name: it}, data: {b: eA==}}

- name: a key that is there
  want: {connected Secret/it: Healthy}
  objects:
    - *deployment
    - {kind: Secret, metadata: {name: it}, stringData: {a: x}}

- name: an optional Secret
  want: {connected Secret/it: absent}
  objects:
    - &deployment2 {kind: Deployment, metadata: {name: web},
         spec: {replicas: 3, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, env: [{name: A, valueFrom: {secretKeyRef: {name: it, key: a, optional: true}}}]}]}}},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3}}
    - *secretList

- name: an optional key
  want: {connected Secret/it: Healthy}
  objects:
    - *deployment2
    - {kind: Secret, metadata: {name: it}, data: {}}

- name: a kind that the dump lacks
  want: {connected Secret/it: Unknown NotRead}
  objects:
    - *deployment

- name: "a dump of Helm's Secrets alone"
  want: {connected Secret/it: Unknown NotRead}
  objects:
    - *deployment
    - {kind: Secret, metadata: {name: r}, type: helm.sh/release.v1}

- name: a projected item
  want: {connected ConfigMap/it: Degraded MissingKey}
  objects:
    - {kind: Deployment, metadata: {name: web},
         spec: {replicas: 3, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], volumes: [{name: v, projected: {sources: [{configMap: {name: it, items: [{key: a}]}}]}}]}}},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3}}
    - {kind: ConfigMap, metadata: {name: it}}

- name: a claim
  want: {connected PersistentVolumeClaim/it: Degraded NotFound}
  objects:
    - {kind: Deployment, metadata: {name: web},
         spec: {replicas: 3, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], volumes: [{name: v, persistentVolumeClaim: {claimName: it}}]}}},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3}}
    - {kind: PersistentVolumeClaimList, items: []}

- name: a service account
  want: {connected ServiceAccount/it: Degraded NotFound}
  objects:
    - {kind: Deployment, metadata: {name: web},
         spec: {replicas: 3, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], serviceAccountName: it}}},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3}}

- name: a pull secret that is not needed
  want: {connected Secret/it: absent}
  objects:
    - &deployment3 {kind: Deployment, metadata: {name: web},
         spec: {replicas: 3, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], imagePullSecrets: [{name: it}]}}},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3}}
    - *secretList

- name: a pull secret that is
  want: {connected Secret/it: Degraded NotFound}
  objects:
    - *deployment3
    - *secretList
    - {kind: Pod, metadata: {name: web-5d9f7-abcde, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, state: {waiting: {reason: ImagePullBackOff}}}]}}

- name: "a finished pod's Secret"
  want: {connected Secret/it: absent}
  objects:
    - {kind: Pod, metadata: {name: hook, creationTimestamp: <-24h>, labels: {app: web}},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], restartPolicy: Never, volumes: [{secret: {secretName: it}}]},
         status: {phase: Succeeded}}
    - *secretList
