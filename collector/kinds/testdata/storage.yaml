# Claims, volumes and classes.

- name: a bound claim, whose volume is placed with it
  want: {PersistentVolumeClaim/data: Healthy, PersistentVolume/pv-1: Healthy}
  facts: {PersistentVolume/pv-1 place: shop/shoppers}
  edges: [PersistentVolumeClaim/data uses PersistentVolume/pv-1, PersistentVolumeClaim/data uses StorageClass/manual]
  objects:
    - &lazy {kind: StorageClass, metadata: {name: lazy}, volumeBindingMode: WaitForFirstConsumer}
    - {kind: PersistentVolumeClaim, metadata: {name: data, labels: {team: shoppers}}, spec: {storageClassName: manual, volumeName: pv-1}, status: {phase: Bound}}
    - {kind: PersistentVolume, metadata: {name: pv-1}, spec: {claimRef: {namespace: shop, name: data}}, status: {phase: Bound}}

- name: a class that does not exist
  want: {PersistentVolumeClaim/data: "Degraded MissingStorageClass: StorageClass fast"}
  objects: [*lazy, {kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: fast}, status: {phase: Pending}}]

- name: a claim that waits for its first pod, with its events long gone
  want: {PersistentVolumeClaim/data: Progressing WaitForFirstConsumer}
  objects: [*lazy, &waiting {kind: PersistentVolumeClaim, metadata: {name: data, creationTimestamp: <-99h>}, spec: {storageClassName: lazy}, status: {phase: Pending}}]

- name: one whose pod has a node
  want: {PersistentVolumeClaim/data: Degraded Pending}
  objects: [*lazy, {<<: *waiting, metadata: {name: data, annotations: {volume.kubernetes.io/selected-node: n1}}}]

- name: volumes with no claim
  want: {PersistentVolume/kept: Suspended Released, PersistentVolume/stuck: "Degraded VolumeFailed: in use"}
  objects:
    - {kind: PersistentVolume, metadata: {name: kept}, status: {phase: Released}}
    - {kind: PersistentVolume, metadata: {name: stuck}, status: {phase: Failed, message: disk in use}}
