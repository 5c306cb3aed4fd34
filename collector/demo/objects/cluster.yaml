serverVersion: {gitVersion: {{.Version}}}
{{- range .Nodes}}
---
apiVersion: v1
kind: Node
metadata:
  name: {{.Name}}
  creationTimestamp: {{ago 43200}}
  managedFields: [{manager: kubelet, operation: Update, time: {{ago 43200}}}]
  labels: {topology.kubernetes.io/zone: {{.Zone}}, node.kubernetes.io/instance-type: m7g.2xlarge}
status:
  allocatable: {cpu: 7910m, memory: 30Gi}
  nodeInfo: {kubeletVersion: {{or .Kubelet $.Version}}, architecture: arm64}
  conditions:
  {{- if .Down}}
  - {type: Ready, status: Unknown, reason: NodeStatusUnknown, message: Kubelet stopped posting node status., lastTransitionTime: {{ago 17}}}
  {{- else}}
  - {type: Ready, status: "True", reason: KubeletReady, lastTransitionTime: {{ago 43200}}, lastHeartbeatTime: {{ago 0}}}
  {{- end}}
{{- end}}
---
{apiVersion: v1, kind: EventList, items: []}
---
apiVersion: v1
kind: NamespaceList
items:
- metadata: {name: shop}
- metadata: {name: billing, labels: {team: billing}}
- metadata: {name: catalog, labels: {team: discovery}}
- metadata: {name: observability, labels: {team: platform}}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: platform, namespace: flux-system}
spec: {url: "ssh://git@git.example.com/bookshop/platform.git", ref: {branch: main}}
status:
  artifact: {revision: "main@sha1:{{hash 40 "flux"}}"}
  conditions: [{type: Ready, status: "True", reason: Succeeded}]
{{template "planning.yaml" .}}
{{- range .Services}}
{{template "workload.yaml" install .}}
{{template "connected.yaml" install .}}
{{template "delivery.yaml" install .}}
{{- end}}
