package synthetic

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

var groups = map[string]string{
	"Deployment": "apps", "StatefulSet": "apps", "CronJob": "batch", "HorizontalPodAutoscaler": "autoscaling", "PodDisruptionBudget": "policy",
	"Ingress": "networking.k8s.io", "NetworkPolicy": "networking.k8s.io", "Application": "argoproj.io", "Kustomization": "kustomize.toolkit.fluxcd.io",
}

// specs are those of the objects around a workload. Each takes the service's name.
var specs = map[string]string{
	"Service":                 `{"spec":{"ports":[{"name":"http","port":80,"protocol":"TCP","targetPort":"http"}],"selector":{"app.kubernetes.io/name":%q},"type":"ClusterIP"}}`,
	"ConfigMap":               `{"data":{"app.yaml":"(hidden)"},"metadata":{"labels":{"app.kubernetes.io/name":%q}}}`,
	"Secret":                  `{"data":{"password":"(hidden)","username":"(hidden)"},"metadata":{"labels":{"app.kubernetes.io/name":%q}},"type":"Opaque"}`,
	"HorizontalPodAutoscaler": `{"spec":{"maxReplicas":5,"metrics":[{"resource":{"name":"cpu","target":{"averageUtilization":70}}}],"minReplicas":1,"scaleTargetRef":{"kind":"Deployment","name":%q}}}`,
	"PodDisruptionBudget":     `{"spec":{"maxUnavailable":1,"selector":{"matchLabels":{"app.kubernetes.io/name":%q}}}}`,
	"Ingress":                 `{"spec":{"ingressClassName":"nginx","rules":[{"http":{"paths":[{"backend":{"service":{"name":%q,"port":{"name":"http"}}},"path":"/","pathType":"Prefix"}]}}]}}`,
	"PersistentVolumeClaim":   `{"spec":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"20Gi"}},"storageClassName":"gp3","volumeName":"pv-%s"}}`,
	"NetworkPolicy":           `{"spec":{"ingress":[{"from":[{"podSelector":{}}]}],"podSelector":{"matchLabels":{"app.kubernetes.io/name":%q}},"policyTypes":["Ingress"]}}`,
	"ServiceAccount":          `{"metadata":{"labels":{"app.kubernetes.io/name":%q}}}`,
}

func refOf(kind, namespace, name string) snapshot.Ref {
	return snapshot.Ref{Group: groups[kind], Kind: kind, Namespace: namespace, Name: name}
}

// addObjectsTo gives each of the instance's records its object and its edges. It throws no dice.
func (in *instance) addObjectsTo(s *snapshot.Snapshot) {
	w := &in.workload
	self := refOf(w.Kind, w.Namespace, w.Name)
	add := func(ref snapshot.Ref, place snapshot.Place, spec string) *snapshot.Object {
		s.Objects = append(s.Objects, snapshot.Object{
			Place: place, Group: ref.Group, Kind: ref.Kind, Name: ref.Name, Created: w.Created, Labels: w.Labels,
			ChangedAt: w.Created, ChangedBy: cmp.Or(in.tool, "kubectl-client-side-apply"), Spec: json.RawMessage(spec),
		})
		return &s.Objects[len(s.Objects)-1]
	}
	link := func(from snapshot.Ref, edge snapshot.EdgeType, to snapshot.Ref) {
		s.Edges = append(s.Edges, snapshot.Edge{Place: w.Place, Type: edge, From: from, To: to})
	}
	own := add(self, w.Place, in.spec())
	own.Verdict, own.JudgedBy, own.Service, own.ChangedAt = w.Verdict, snapshot.BuiltinJudge, w.Service, in.changedAt

	kinds := append([]string{"ServiceAccount"}, in.service.connected...)
	if in.isolated {
		kinds = append(kinds, "NetworkPolicy")
	}
	for _, kind := range kinds {
		ref := refOf(kind, w.Namespace, w.Name)
		o := add(ref, w.Place, fmt.Sprintf(specs[kind], w.Name))
		o.Status, o.JudgedBy = snapshot.Healthy, snapshot.BuiltinJudge
		switch kind {
		case "Service":
			if link(ref, snapshot.Selects, self); in.hasFault(0) {
				s.Edges[len(s.Edges)-1].Fault = &snapshot.Fault{Reason: "TargetPortMissing", Detail: "no container has the port http", By: []snapshot.Ref{ref}}
			}
		case "Ingress":
			link(ref, snapshot.Routes, refOf("Service", w.Namespace, w.Name))
		case "HorizontalPodAutoscaler":
			link(ref, snapshot.Scales, self)
		case "PodDisruptionBudget", "NetworkPolicy":
			link(ref, snapshot.Governs, self)
		default:
			link(self, snapshot.Uses, ref)
		}
	}
	for _, app := range in.gitops {
		ref, source := refOf(app.Kind, app.Namespace, app.Name), app.Sources[0]
		o := add(ref, app.Place, fmt.Sprintf(`{"spec":{"destination":{"namespace":%q},"source":{"path":%q,"repoURL":%q,"targetRevision":"main"}}}`, w.Namespace, source.Path, source.URL))
		o.Status, o.JudgedBy = snapshot.Healthy, snapshot.BuiltinJudge
		link(ref, snapshot.Deploys, self)
		s.Edges[len(s.Edges)-1].Place = app.Place
	}
	for _, node := range w.Nodes {
		link(self, snapshot.RunsOn, refOf("Node", "", node))
	}
	link(refOf("Namespace", "", w.Namespace), snapshot.Governs, self)
	// The services with the lowest numbers run in every cluster.
	if in.callee.name != "" && in.callee.number != in.number {
		link(self, snapshot.Calls, refOf("Service", in.callee.namespace, in.callee.name))
	}
	if in.hasFault(1) {
		link(self, snapshot.Calls, refOf("Service", w.Namespace, w.Name+"-legacy"))
		s.Edges[len(s.Edges)-1].Absent = true
	}
}

// hasFault is true of one revision in 200 for each kind of broken link, so the next rollout mends it.
func (in *instance) hasFault(kind int) bool { return in.name != Checkout && in.revision%200 == kind }

// spec is what a collector lets out of a workload's object.
func (in *instance) spec() string {
	w := &in.workload
	containers := make([]string, len(w.Template.Containers))
	for i, c := range w.Template.Containers {
		env := make([]string, len(c.Env))
		for j, setting := range c.Env {
			env[j] = fmt.Sprintf(`{"name":%q,"value":%q}`, setting.Name, cmp.Or(setting.Value, "(hidden)"))
		}
		containers[i] = fmt.Sprintf(`{"env":[%s],"image":%q,"imagePullPolicy":"IfNotPresent","name":%q,"resources":{"requests":{"cpu":%q,"memory":%q}}}`,
			strings.Join(env, ","), c.Image, c.Name, snapshot.FormatCPU(c.Resources.CPURequest), snapshot.FormatBytes(c.Resources.MemoryRequest))
	}
	// Strings and numbers always encode.
	labels, _ := json.Marshal(w.Labels)
	replicas, _ := json.Marshal(cmp.Or(w.Replicas, new(1)))
	return fmt.Sprintf(`{"metadata":{"labels":%[1]s},"spec":{"replicas":%[2]s,"selector":{"matchLabels":{"app.kubernetes.io/name":%[3]q}},`+
		`"strategy":{"rollingUpdate":{"maxSurge":"25%%","maxUnavailable":"25%%"},"type":"RollingUpdate"},"template":{"metadata":{"labels":%[1]s},`+
		`"spec":{"containers":[%[4]s],"dnsPolicy":"ClusterFirst","restartPolicy":"Always","serviceAccountName":%[3]q,"terminationGracePeriodSeconds":30}}}}`,
		labels, replicas, w.Name, strings.Join(containers, ","))
}

// clusterObjects are those of the nodes and the namespaces.
func (c *Cluster) clusterObjects() (objects []snapshot.Object) {
	for _, node := range c.nodes {
		objects = append(objects, snapshot.Object{
			Place: node.Place, Verdict: node.Verdict, JudgedBy: snapshot.BuiltinJudge, Kind: "Node", Name: node.Name, ClusterScoped: true, Created: node.Created,
		})
	}
	for _, domain := range domains {
		for _, name := range []string{domain, domain + "-jobs"} {
			place := snapshot.Place{Environment: c.environment, Namespace: name, Team: domain + "-team"}
			objects = append(objects, snapshot.Object{Place: place, Kind: "Namespace", Name: name, ClusterScoped: true})
		}
	}
	return objects
}
