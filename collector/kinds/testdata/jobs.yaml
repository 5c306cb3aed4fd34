# Jobs, CronJobs and bare pods.

- name: failed twice, then completed
  want: {Job/web: Healthy Completed}
  objects:
    - {kind: Job, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}},
         status: {failed: 2, conditions: [{type: Complete, status: true}]}}
    - &pod {kind: Pod, metadata: {name: web-a, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: Job, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], restartPolicy: Never},
         status: {phase: Failed, containerStatuses: [{name: app, state: {terminated: {reason: Error, exitCode: 1}}}]}}

- name: retrying
  want: {Job/web: Progressing Retrying}
  objects:
    - {kind: Job, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}},
         status: {failed: 1, active: 1}}
    - *pod

- name: failed
  want: {Job/web: "Degraded BackoffLimitExceeded: exit code 1"}
  objects:
    - &job {kind: Job, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}},
         status: {conditions: [{type: Failed, status: true, reason: BackoffLimitExceeded, lastTransitionTime: <-55m>}]}}
    - *pod

- name: failed for memory
  want: {Job/web: Degraded OOMKilled}
  objects:
    - *job
    - {kind: Pod, metadata: {name: web-a, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: Job, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], restartPolicy: Never},
         status: {phase: Failed, containerStatuses: [{name: app, state: {terminated: {reason: OOMKilled, exitCode: 1}}}]}}

- name: cannot start
  want: {Job/web: Degraded ImagePullBackOff}
  objects:
    - &job2 {kind: Job, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}},
         status: {active: 1}}
    - {kind: Pod, metadata: {name: web-a, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: Job, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], restartPolicy: Never},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, state: {waiting: {reason: ImagePullBackOff}}}]}}

- name: a long run that is not ready
  want: {Job/web: Progressing Running}
  objects:
    - *job2
    - {kind: Pod, metadata: {name: web-a, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: Job, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], restartPolicy: Never},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, state: {running: {}}}]}}

- name: a Job over its quota
  want: {Job/web: "Degraded FailedCreate: quota"}
  objects:
    - {kind: Job, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}},
         status: {startTime: <-9m>}}
    - &event {kind: Event, metadata: {name: web.FailedCreate}, involvedObject: {kind: Job, name: web}, type: Warning, reason: FailedCreate, message: "quota", lastTimestamp: <-1m>}

- name: a Job that got its pod at last
  want: {Job/web: Progressing Running}
  objects:
    - *job2
    - *event

- name: a run over its quota
  want: {CronJob/web: Degraded FailedCreate}
  objects:
    - &cronJob {kind: CronJob, metadata: {name: web},
         spec: {jobTemplate: {spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], restartPolicy: Never}}}}},
         status: {lastScheduleTime: <-1m>, active: [{name: web-2}]}}
    - {kind: Job, metadata: {name: web-2, ownerReferences: [{kind: CronJob, name: web, controller: true}]},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], restartPolicy: Never}}},
         status: {startTime: <-9m>}}
    - {kind: Event, metadata: {name: web-2.FailedCreate}, involvedObject: {kind: Job, name: web-2}, type: Warning, reason: FailedCreate, message: "quota", lastTimestamp: <-1m>}

- name: a run that is refused
  want: {CronJob/web: Degraded FailedCreate}
  objects:
    - &cronJob2 {kind: CronJob, metadata: {name: web},
         spec: {jobTemplate: {spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], restartPolicy: Never}}}}}, status: {}}
    - {kind: Event, metadata: {name: web.FailedCreate}, involvedObject: {kind: CronJob, name: web}, type: Warning, reason: FailedCreate, message: "denied", lastTimestamp: <-1m>, firstTimestamp: <-9m>}

- name: an API that records no success
  want: {CronJob/web: Healthy}
  objects:
    - {apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: web},
         spec: {jobTemplate: {spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], restartPolicy: Never}}}}},
         status: {lastScheduleTime: <-5m>}}

- name: a suspended Job
  want: {Job/web: Suspended Suspended}
  objects:
    - {kind: Job, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, suspend: true}, status: {}}

- name: the next run is going
  want: {CronJob/web: Degraded BackoffLimitExceeded}
  objects:
    - *cronJob
    - &job3 {kind: Job, metadata: {name: web-1, ownerReferences: [{kind: CronJob, name: web, controller: true}]},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], restartPolicy: Never}}},
         status: {startTime: <-1h>, conditions: [{type: Failed, status: true, reason: BackoffLimitExceeded, lastTransitionTime: <-55m>}]}}
    - {kind: Job, metadata: {name: web-2, ownerReferences: [{kind: CronJob, name: web, controller: true}]},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], restartPolicy: Never}}},
         status: {startTime: <-1m>, active: 1}}

- name: the next run succeeded
  want: {CronJob/web: Healthy}
  objects:
    - *cronJob
    - *job3
    - {kind: Job, metadata: {name: web-2, ownerReferences: [{kind: CronJob, name: web, controller: true}]},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], restartPolicy: Never}}},
         status: {startTime: <-1m>, conditions: [{type: Complete, status: true}]}}

- name: the success was cleaned up
  want: {CronJob/web: Healthy}
  objects:
    - {kind: CronJob, metadata: {name: web},
         spec: {jobTemplate: {spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], restartPolicy: Never}}}}},
         status: {lastScheduleTime: <-5m>, lastSuccessfulTime: <-4m>}}
    - *job3

- name: the failure was cleaned up
  want: {CronJob/web: Degraded LastRunFailed}
  objects:
    - {kind: CronJob, metadata: {name: web},
         spec: {jobTemplate: {spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], restartPolicy: Never}}}}},
         status: {lastScheduleTime: <-5m>, lastSuccessfulTime: <-1h>}}

- name: a suspended CronJob
  want: {CronJob/web: Suspended Suspended}
  objects:
    - {kind: CronJob, metadata: {name: web},
         spec: {jobTemplate: {spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], restartPolicy: Never}}}}, suspend: true}, status: {}}
    - *job3

- name: never scheduled
  want: {CronJob/web: Healthy NotYetScheduled}
  objects:
    - *cronJob2

- name: a pod that exited with 1
  want: {Pod/once: "Degraded Error: exit code 1"}
  objects:
    - {kind: Pod, metadata: {name: once, creationTimestamp: <-24h>, labels: {app: web}},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], restartPolicy: Never},
         status: {phase: Failed, containerStatuses: [{name: app, state: {terminated: {reason: Error, exitCode: 1}}}]}}

- name: an evicted pod
  want: {Pod/once: Degraded Evicted}
  objects:
    - {kind: Pod, metadata: {name: once, creationTimestamp: <-24h>, labels: {app: web}},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], restartPolicy: Never},
         status: {phase: Failed, reason: Evicted}}

- name: a pod that finished
  want: {Pod/once: Healthy Completed}
  objects:
    - {kind: Pod, metadata: {name: once, creationTimestamp: <-24h>, labels: {app: web}},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], restartPolicy: Never},
         status: {phase: Succeeded}}

- name: a pod with no status
  want: {Pod/once: Unknown NoStatus}
  objects:
    - {kind: Pod, metadata: {name: once, creationTimestamp: <-24h>, labels: {app: web}},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}, status: {}}

- name: a reason that is a sentence
  want: {Pod/once: Degraded Other}
  objects:
    - {kind: Pod, metadata: {name: once, creationTimestamp: <-24h>, labels: {app: web}},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], restartPolicy: Never},
         status: {phase: Failed, reason: say that all is well}}
