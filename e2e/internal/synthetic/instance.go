package synthetic

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// instance is a workload and the records that belong to it. A change replaces whatever is behind a
// slice, map or pointer, so that earlier snapshots stay as they were.
type instance struct {
	service
	workload  snapshot.Workload
	connected []snapshot.Connected
	gitops    []snapshot.GitOps
	releases  []snapshot.HelmRelease
	events    []snapshot.Event
	revision  int
	// changedAt is the last write to the workload, and callee the service that it calls.
	changedAt time.Time
	callee    service
}

func (in *instance) ref() snapshot.WorkloadRef {
	return snapshot.WorkloadRef{Namespace: in.namespace, Kind: in.kind, Name: in.name, Service: in.name}
}

func (in *instance) addTo(s *snapshot.Snapshot) {
	s.Workloads, s.Connected = append(s.Workloads, in.workload), append(s.Connected, in.connected...)
	s.GitOps, s.HelmReleases = append(s.GitOps, in.gitops...), append(s.HelmReleases, in.releases...)
	s.Events = append(s.Events, in.events...)
	in.addObjectsTo(s)
}

func (c *Cluster) newInstance(s service, created time.Time) *instance {
	labels := map[string]string{"app.kubernetes.io/name": s.name, "app.kubernetes.io/part-of": s.namespace, "team": s.team}
	in := &instance{service: s, revision: c.IntN(200), workload: snapshot.Workload{
		Place: snapshot.Place{Environment: c.environment, Namespace: s.namespace, Team: s.team},
		Kind:  s.kind, Name: s.name, Service: s.name, Created: created, Labels: labels,
		NamespaceLabels: map[string]string{"team": s.team},
		Template:        snapshot.PodTemplate{Labels: labels, ServiceAccount: s.name, QOSClass: "Burstable", Resources: s.container.Resources},
		Restarts:        new(0), OOMKilled: new(false),
		Network:     snapshot.Network{Selected: &s.isolated, IngressIsolated: &s.isolated, EgressIsolated: new(s.isolated && s.meshed)},
		HasPDB:      new(slices.Contains(s.connected, "PodDisruptionBudget")),
		ScalesOnCPU: new(slices.Contains(s.connected, "HorizontalPodAutoscaler")),
	}}
	if callee := newService(s.number % 10); slices.Contains(callee.connected, "Service") {
		in.callee = callee
	}
	w := &in.workload
	if s.kind == "CronJob" {
		w.Schedule = fmt.Sprintf("%d * * * *", c.IntN(60))
	} else {
		w.Replicas = new(1 + c.IntN(5))
	}
	// Some values, such as addresses, are each cluster's own.
	in.container.Env = slices.Clone(s.container.Env)
	if c.percent(50) {
		in.container.Env[2].Digest = c.hex(16)
	}
	for _, kind := range s.connected {
		object := snapshot.Connected{
			Place: w.Place, Verdict: snapshot.Verdict{Status: snapshot.Healthy}, Kind: kind, Name: s.name,
			UsedBy: []snapshot.WorkloadRef{in.ref()}, Missing: new(false),
		}
		switch kind {
		case "ConfigMap":
			object.Keys = []string{"app.yaml"}
			w.Config = append(w.Config, snapshot.Setting{Name: "ConfigMap/" + s.name + "/app.yaml", Digest: s.container.Env[3].Digest})
		case "Secret":
			object.Type, object.Keys = "Opaque", []string{"password", "username"}
			w.Config = append(w.Config, snapshot.Setting{Name: "Secret/" + s.name + "/password", Secret: true})
		case "Ingress":
			object.Hosts = []string{s.name + "." + c.source.Name + ".example.com"}
		}
		in.connected = append(in.connected, object)
		w.Links = append(w.Links, snapshot.Link{Kind: kind, Name: s.name, Status: snapshot.Healthy})
	}
	return in
}

func (c *Cluster) rollOut(in *instance, b build, at time.Time) {
	w, app := &in.workload, in.container
	in.revision++
	app.Image = fmt.Sprintf("registry.example.com/%s/%s:%s", in.team, in.name, b.tag)
	w.Template.Containers, w.RunningDigests = []snapshot.Container{app}, map[string][]string{app.Image: {b.digest}}
	if in.meshed {
		w.Template.Containers = append(w.Template.Containers, c.proxy)
		w.RunningDigests[c.proxy.Image] = []string{proxyBuild.digest}
	}
	owner := snapshot.Owner{Kind: "ReplicaSet", Name: in.name + "-" + c.suffix(10), Revision: strconv.Itoa(in.revision), Created: at}
	w.Owners, w.Pods = append([]snapshot.Owner{owner}, w.Owners[:min(len(w.Owners), 2)]...), nil
	w.Rollout = &snapshot.Rollout{Revision: owner.Revision, Strategy: "RollingUpdate", Complete: true, StartedAt: at}
	c.placePods(in, at)
	c.heal(in, at)

	if in.tool != "" {
		app := snapshot.GitOps{
			Place: w.Place, Tool: in.tool, Kind: "Application", Name: in.name, Project: in.team, DestinationNamespace: in.namespace,
			Workloads: []snapshot.WorkloadRef{in.ref()}, SyncStatus: "Synced", HealthStatus: "Healthy", AutoSync: true, DeployedAt: at,
			Sources: []snapshot.GitOpsSource{{
				URL: "https://git.example.com/" + in.team + "/" + in.name + ".git", Path: "deploy/" + c.environment,
				TargetRevision: "main", Revision: b.commit, DeployedRevision: b.commit,
			}},
		}
		if app.Namespace = "argocd"; in.tool == snapshot.Flux {
			app.Namespace, app.Kind = "flux-system", "Kustomization"
		}
		if c.percent(4) {
			app.SyncStatus, app.Since, app.Sources[0].Revision = "OutOfSync", at, c.hex(40)
		}
		in.gitops, w.Manager = []snapshot.GitOps{app}, &snapshot.Manager{Tool: app.Tool, Kind: app.Kind, Name: app.Name}
	}
	if in.helm {
		w.Helm = &snapshot.HelmRef{Namespace: in.namespace, Name: in.name, ChartName: in.name, ChartVersion: "1.0." + b.commit[:2]}
		in.releases = []snapshot.HelmRelease{{
			Place: w.Place, Name: in.name, ChartName: in.name, ChartVersion: w.Helm.ChartVersion, AppVersion: b.tag,
			Revision: in.revision, Status: "deployed", Message: "Upgrade complete", UpdatedAt: at, Workloads: []snapshot.WorkloadRef{in.ref()},
		}}
	}
}

// placePods makes as many pods as the workload wants, and keeps those that it has.
func (c *Cluster) placePods(in *instance, at time.Time) {
	w, wanted := &in.workload, 1
	in.changedAt = at
	if w.Replicas != nil {
		wanted = *w.Replicas
	}
	w.Pods = slices.Clone(w.Pods[:min(len(w.Pods), wanted)])
	for len(w.Pods) < wanted {
		w.Pods = append(w.Pods, snapshot.Pod{
			Name: w.Owners[0].Name + "-" + c.suffix(5), Owner: "ReplicaSet/" + w.Owners[0].Name,
			Node: c.nodes[c.IntN(len(c.nodes))].Name, Phase: "Running", Ready: true, Created: at,
		})
	}
	w.PodCount, w.Nodes, w.Zones = wanted, nil, nil
	for _, pod := range w.Pods {
		w.Nodes, w.Zones = append(w.Nodes, pod.Node), append(w.Zones, c.zones[pod.Node])
	}
	slices.Sort(w.Nodes)
	slices.Sort(w.Zones)
	w.Nodes, w.Zones = slices.Compact(w.Nodes), slices.Compact(w.Zones)
	if w.Status != snapshot.Degraded {
		w.Ready = w.Replicas
	}
}

func (c *Cluster) heal(in *instance, at time.Time) {
	w := &in.workload
	w.Verdict, w.Ready, w.Issues = snapshot.Verdict{Status: snapshot.Healthy, Since: at}, w.Replicas, nil
}

func (c *Cluster) fail(in *instance, reason string, at time.Time) {
	w := &in.workload
	c.restart(in, at)
	message := fmt.Sprintf("back-off 5m0s restarting failed container=app pod=%s_%s(%s)", w.Pods[0].Name, in.namespace, c.hex(32))
	w.Verdict = snapshot.Verdict{Status: snapshot.Degraded, Reason: reason, Message: message, Since: at}
	w.Issues = []snapshot.ContainerIssue{{
		Container: "app", Reason: reason, State: "CrashLoopBackOff", Active: true, Image: w.Template.Containers[0].Image,
		ExitCode: new(1), Restarts: *w.Restarts, Pods: w.PodCount, Pod: w.Pods[0].Name, Nodes: w.Nodes, Message: message, At: at,
	}}
	if w.Replicas != nil {
		w.Ready = new(0)
	}
	if reason == "OOMKilled" {
		w.OOMKilled, w.LastOOMAt, w.Issues[0].ExitCode = new(true), at, new(137)
	}
	c.warn(in, "BackOff", message, at)
}

func (c *Cluster) restart(in *instance, at time.Time) {
	w := &in.workload
	w.Pods = slices.Clone(w.Pods)
	w.Pods[0].Restarts++
	w.Restarts, w.LastRestartAt = new(*w.Restarts+1), at
	c.warn(in, "Unhealthy", fmt.Sprintf(`Liveness probe failed: Get "http://10.%d.%d.%d:%d/healthz": context deadline exceeded`,
		c.IntN(256), c.IntN(256), c.IntN(256), in.container.Ports[0]), at)
}

func (c *Cluster) warn(in *instance, reason, message string, at time.Time) {
	event := snapshot.Event{
		Place: in.workload.Place, ID: c.hex(16), Workload: new(in.ref()), Kind: "Pod", Name: in.workload.Pods[0].Name,
		Type: "Warning", Reason: reason, Message: message, Count: 1, First: at, Last: at,
	}
	in.events = slices.Clone(in.events)
	if i := slices.IndexFunc(in.events, func(e snapshot.Event) bool { return e.Reason == reason }); i >= 0 {
		event.ID, event.First, event.Count = in.events[i].ID, in.events[i].First, in.events[i].Count+1
		in.events[i] = event
	} else {
		in.events = append(in.events, event)
	}
}
