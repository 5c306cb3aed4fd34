# CronJobs whose runs do not start.

- name: a run that is days late, and a monthly one that is not
  want: {CronJob/often: Degraded ScheduleOverdue, CronJob/monthly: Healthy}
  objects:
    - &often {kind: CronJob, metadata: {name: often}, status: {lastScheduleTime: <-72h>, lastSuccessfulTime: <-71h>},
         spec: &spec {schedule: "*/15 * * * *", jobTemplate: {spec: {template: {spec: {containers: [{name: app}]}}}}}}
    - {<<: *often, metadata: {name: monthly}, spec: {<<: *spec, schedule: 0 12 1 * *}}

- name: on time
  want: {CronJob/often: Healthy}
  objects: [{<<: *often, status: {lastScheduleTime: <-15m>, lastSuccessfulTime: <-14m>}}]

- name: just past its grace
  want: {CronJob/often: "Degraded ScheduleOverdue: 11:45"}
  objects: [{<<: *often, status: {lastScheduleTime: <-30m>, lastSuccessfulTime: <-29m>}}]

- name: never run, though it is a month old
  want: {CronJob/often: Degraded ScheduleOverdue}
  objects: [{<<: *often, metadata: {name: often, creationTimestamp: <-720h>}, status: {}}]

- name: in its own time zone
  want: {CronJob/often: Healthy}
  objects: [{<<: *often, spec: {<<: *spec, schedule: 0 9 * * *, timeZone: America/New_York}, status: {lastScheduleTime: <-23h>, lastSuccessfulTime: <-22h>}}]

- name: in a controller's zone, which is not UTC
  want: {CronJob/often: Healthy}
  objects: [{<<: *often, spec: {<<: *spec, schedule: 0 9 * * *}, status: {lastScheduleTime: <-23h>, lastSuccessfulTime: <-22h>}}]

- name: held back by a long run, as Forbid intends
  want: {CronJob/often: Healthy}
  objects: [{<<: *often, spec: &forbid {<<: *spec, concurrencyPolicy: Forbid}, status: {lastScheduleTime: <-3h>, active: [{name: a}]}}]

- name: held back by a run that hangs
  want: {CronJob/often: "Degraded ScheduleOverdue: has not ended"}
  objects: [{<<: *often, spec: *forbid, status: {lastScheduleTime: <-25h>, active: [{name: a}]}}]

- name: suspended
  want: {CronJob/often: Suspended Suspended}
  objects: [{<<: *often, spec: {<<: *spec, suspend: true}}]

- name: schedules that cannot be read, or never come
  want: {CronJob/often: Healthy, CronJob/never: Healthy}
  objects: [{<<: *often, spec: {<<: *spec, schedule: TZ=UTC}}, {<<: *often, metadata: {name: never}, spec: {<<: *spec, schedule: 0 0 31 2 *}}]
