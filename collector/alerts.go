package collector

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const maxAlertName = 128

var (
	namespaceName = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)
	// A severity is shown where foreign text is not marked, so it may only be one short word.
	severityWord = regexp.MustCompile(`^[a-z0-9_-]{0,16}$`)
)

// subjectLabels name what an alert is about, as kube-state-metrics does. The first that is there decides,
// because the later ones may be the exporter's own.
var subjectLabels = []struct {
	label string
	kind  snapshot.GroupKind
}{
	{"deployment", snapshot.Deployment}, {"statefulset", snapshot.StatefulSet}, {"daemonset", snapshot.DaemonSet},
	{"cronjob", snapshot.CronJob}, {"job_name", snapshot.Job}, {"replicaset", snapshot.ReplicaSet}, {"rollout", snapshot.ArgoRollout},
	{"horizontalpodautoscaler", kinds.HorizontalPodAutoscaler}, {"persistentvolumeclaim", kinds.PersistentVolumeClaim},
	{"poddisruptionbudget", kinds.PodDisruptionBudget}, {"ingress", kinds.Ingress},
	{"pod", kinds.Pod}, {"service", kinds.Service},
}

// addAlerts puts the firing alerts in a snapshot whose About is complete. Of their labels, only the name and severity leave.
func (s *survey) addAlerts(snap *snapshot.Snapshot) {
	if s.options.Alerts == nil {
		return
	}
	state := s.options.Alerts.State()
	if snap.About.Alerts = true; state.Gap != "" {
		snap.About.Gaps = append(snap.About.Gaps, snapshot.Gap{Kind: snapshot.AlertmanagerKind, Cause: redact.Text(state.Gap, maxCause)})
	}
	alike := map[string]int{}
	for _, alert := range state.Alerts {
		namespace := alertLabel(alert.Labels, "namespace")
		if namespace != "" && len(s.options.Namespaces) > 0 && !slices.Contains(s.options.Namespaces, namespace) {
			continue
		}
		if !namespaceName.MatchString(namespace) {
			namespace = ""
		}
		record := snapshot.Alert{
			Name: redact.Text(s.gate.Message(alert.Labels["alertname"]), maxAlertName), Severity: strings.ToLower(alert.Labels["severity"]),
			Since: alert.Since.UTC().Truncate(time.Second), Silenced: alert.Silenced, Summary: redact.Text(s.gate.Message(alert.Summary), object.MaxMessage),
			Place: s.place(&object.Meta{Namespace: namespace}, nil),
		}
		if severity := alert.Labels["severity"]; !severityWord.MatchString(record.Severity) || s.gate.Message(severity) != severity {
			record.Severity = "other"
		}
		record.Environment = cmp.Or(record.Environment, s.clusterEnvironment)
		var workloadKey string
		if w := s.workloadOfAlert(alert.Labels, namespace); w != nil {
			record.Place, record.Workload = w.Record.Place, new(refTo(w))
			workloadKey = record.Workload.Key()
		}
		// Alertmanager's fingerprint is a hash of every label, and one of those may be a secret.
		identity := fmt.Sprintf("%q %q %q %q %d", record.Name, record.Severity, record.Namespace, workloadKey, record.Since.Unix())
		alike[identity]++
		record.ID = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%s %d", identity, alike[identity])))
		snap.Alerts = append(snap.Alerts, record)
	}
	snap.Alerts = byKey(snap.Alerts)
}

// alertLabel prefers a series' own label, which Prometheus renames when its target has one of that name.
func alertLabel(labels map[string]string, name string) string {
	return cmp.Or(labels["exported_"+name], labels[name], labels["kubernetes_"+name], labels["k8s_"+name+"_name"])
}

// workloadOfAlert is nil unless the labels lead to exactly one.
func (s *survey) workloadOfAlert(labels map[string]string, namespace string) *workload {
	name := cmp.Or(labels["workload"], labels["app"])
	for _, subject := range subjectLabels {
		ref := subject.kind.Ref(namespace, alertLabel(labels, subject.label))
		if ref.Name == "" {
			continue
		}
		if w := cmp.Or(s.Workload(ref), s.OwnerByName(ref)); w != nil && w.Meta != nil {
			return w
		}
		if users := s.Users(ref); len(users) == 1 && users[0].Ref.Namespace == namespace {
			return users[0]
		}
		if subject.kind != kinds.Service {
			return nil
		}
		// Outside Kubernetes' own metrics, "service" is what people call the workload.
		name = cmp.Or(labels["workload"], ref.Name)
		break
	}
	var found []*workload
	for _, w := range s.workloads {
		if name != "" && (w.Record.Name == name || w.Record.Service == name) && (namespace == "" || w.Record.Namespace == namespace) {
			found = append(found, w)
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}
