---
apiVersion: v1
kind: Pod
metadata:
  name: {{.PodName}}
  namespace: {{.Namespace}}
  creationTimestamp: {{ago .Age}}
  labels: {app.kubernetes.io/name: {{.Name}}}
  ownerReferences: [{kind: {{.OwnerKind}}, name: {{.OwnerName}}, controller: true}]
spec: {{template "spec" .}}, nodeName: {{.Node.Name}}}
status:
  {{- if eq .Kind "CronJob"}}
  phase: {{if .Fault}}Failed{{else}}Succeeded{{end}}
  {{- else}}
  phase: {{if eq .Fault "pull" "key"}}Pending{{else}}Running{{end}}
  {{- end}}
  conditions:
  - type: Ready
    status: {{if .Ready}}"True"{{else}}"False"{{end}}
    lastTransitionTime: {{if .Node.Down}}{{ago 17}}{{else if eq .Fault "oom"}}{{ago 35}}{{else if eq .Fault "crash"}}{{ago 3}}{{else}}{{ago .Age}}{{end}}
  containerStatuses:
  - name: app
    ready: {{.Ready}}
    {{- if not (eq .Fault "pull" "key")}}
    imageID: registry.example.com/bookshop/{{.Name}}@sha256:{{hash 64 .Image}}
    {{- end}}
    {{- if eq .Fault "oom"}}
    restartCount: 9
    state: {waiting: {reason: CrashLoopBackOff, message: back-off 5m0s restarting failed container=app}}
    lastState: {terminated: {reason: OOMKilled, exitCode: 137, finishedAt: {{ago 2}}}}
    {{- else if eq .Fault "crash"}}
    restartCount: 4
    state: {waiting: {reason: CrashLoopBackOff}}
    lastState: {terminated: {reason: Error, exitCode: 1, message: "the card gateway did not answer in time", finishedAt: {{ago 1}}}}
    {{- else if eq .Fault "recovered"}}
    restartCount: 1
    state: {running: {startedAt: {{ago 310}}}}
    lastState: {terminated: {reason: OOMKilled, exitCode: 137, finishedAt: {{ago 310}}}}
    {{- else if eq .Fault "pull"}}
    state: {waiting: {reason: ImagePullBackOff, message: 'Back-off pulling image "{{.Image}}"'}}
    {{- else if eq .Fault "key"}}
    state: {waiting: {reason: CreateContainerConfigError, message: "couldn't find key api-token in Secret {{.Namespace}}/{{.Name}}"}}
    {{- else if eq .Fault "exit"}}
    state: {terminated: {reason: Error, exitCode: 1, message: "tax rates for today are not published yet", finishedAt: {{ago 9}}}}
    {{- else if eq .Kind "CronJob"}}
    state: {terminated: {reason: Completed, exitCode: 0}}
    {{- else}}
    state: {running: {startedAt: {{ago .Age}}}}
    {{- end}}
{{- if or (eq .Fault "oom" "pull" "key") .Node.Down}}
---
apiVersion: v1
kind: Event
metadata: {name: {{.PodName}}.{{hash 16 .PodName}}, namespace: {{.Namespace}}}
involvedObject: {kind: Pod, namespace: {{.Namespace}}, name: {{.PodName}}}
type: Warning
{{- if .Node.Down}}
reason: NodeNotReady
message: Node is not ready
lastTimestamp: {{ago 17}}
{{- else}}
count: 41
firstTimestamp: {{if eq .Fault "oom"}}{{ago 35}}{{else}}{{ago .Age}}{{end}}
lastTimestamp: {{ago 1}}
{{- if eq .Fault "oom"}}
reason: BackOff
message: Back-off restarting failed container app in pod {{.PodName}}_{{.Namespace}}
{{- else if eq .Fault "pull"}}
reason: Failed
message: 'Failed to pull image "{{.Image}}": manifest unknown'
{{- else}}
reason: Failed
message: "Error: couldn't find key api-token in Secret {{.Namespace}}/{{.Name}}"
{{- end}}
{{- end}}
{{- end}}
{{- if eq .Kind "StatefulSet"}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data-{{.PodName}}, namespace: {{.Namespace}}}
spec: {storageClassName: gp3, resources: {requests: {storage: 200Gi}}}
status: {phase: Bound}
{{- end}}
