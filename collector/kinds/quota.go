package kinds

import (
	"regexp"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// The kinds that limit what a namespace may ask for.
var (
	ResourceQuota = snapshot.GroupKind{Kind: "ResourceQuota"}
	LimitRange    = snapshot.GroupKind{Kind: "LimitRange"}
)

var quotaKinds = []*Kind{
	{GroupKind: ResourceQuota, Resource: "resourcequotas", Versions: v1, Behavior: typed[*Quota]{edges: governsNamespace[*Quota], judge: judgeQuota}},
	{GroupKind: LimitRange, Resource: "limitranges", Versions: v1, Behavior: typed[*object.Plain]{edges: governsNamespace[*object.Plain]}},
}

// Quota is a ResourceQuota. Its amounts are in thousandths.
type Quota struct {
	object.Meta `json:"metadata"`
	Status      struct{ Hard, Used map[string]object.Millicores }
}

func governsNamespace[T object.Object](_ Cluster, obj T) []snapshot.Edge {
	meta := obj.Metadata()
	return []snapshot.Edge{{Type: snapshot.Governs, From: meta.Ref(), To: Namespace.Ref("", meta.Namespace)}}
}

// judgeQuota holds a quota to be at fault only once it has refused a workload's pod. One that is full
// of what every pod needs is a risk, and one that is full of anything else is doing its job.
func judgeQuota(c Cluster, q *Quota) Judgement {
	refusal := regexp.MustCompile(`exceeded quota: ` + regexp.QuoteMeta(q.Name) + `($|[, ])`)
	for _, w := range c.Select(q.Namespace, labels.Everything()) {
		if w.Record.Status == snapshot.Degraded && refusal.MatchString(w.Record.Message) {
			return verdict(snapshot.Degraded, reasons.QuotaExceeded, "it refuses new pods").since(w.Record.Since)
		}
	}
	if len(q.Status.Hard) == 0 {
		return noStatus
	}
	j := healthy
	for _, resource := range []string{"pods", "count/pods", "cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory"} {
		if hard := q.Status.Hard[resource]; hard > 0 && q.Status.Used[resource] >= hard {
			j.AtRisk = &snapshot.Verdict{Status: snapshot.Degraded, Reason: reasons.QuotaFull, Message: "its " + resource + " is used up, so that the next pod will be refused"}
			break
		}
	}
	return j
}
