package kinds

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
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
	Status      struct{ Hard, Used map[string]amount }
}

// amount is zero where it is too large to count, which is how some platforms write "no limit".
type amount object.Millicores

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (a *amount) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if err := (*object.Millicores)(a).UnmarshalJSONFrom(dec); !errors.Is(err, object.ErrTooLarge) {
		return err
	}
	return nil
}

func governsNamespace[T object.Object](_ Cluster, obj T) []snapshot.Edge {
	meta := obj.Metadata()
	return []snapshot.Edge{{Type: snapshot.Governs, From: meta.Ref(), To: Namespace.Ref("", meta.Namespace)}}
}

// judgeQuota holds a quota to be at fault only once it has refused a workload's pod. One that is nearly full is a risk.
func judgeQuota(c Cluster, q *Quota) Judgement {
	for _, w := range c.Select(q.Namespace, labels.Everything()) {
		if w.Record.Status == snapshot.Degraded && strings.Contains(w.Record.Message+",", "exceeded quota: "+q.Name+",") {
			return verdict(snapshot.Degraded, reasons.QuotaExceeded, "it refuses new pods").since(w.Record.Since)
		}
	}
	if len(q.Status.Hard) == 0 {
		return noStatus
	}
	j := healthy
	switch resource, percent := q.fullest(q.limitsGrowth); {
	case percent >= 100:
		j.AtRisk = &snapshot.Verdict{Status: snapshot.Degraded, Reason: reasons.QuotaFull, Message: "its " + resource + " is used up, so that the next to need it will be refused"}
	case percent >= nearlyFullPercent:
		j.AtRisk = &snapshot.Verdict{Status: snapshot.Degraded, Reason: reasons.QuotaNearlyFull, Message: fmt.Sprintf("%.0f%% of its %s is used", math.Floor(percent), resource)}
	}
	return j
}

// nearlyFullPercent leaves less than a rolling update's surge usually needs.
const nearlyFullPercent = 90

// limitsGrowth is false for a small count of objects, such as one load balancer, which is meant to be used up.
func (q *Quota) limitsGrowth(resource string) bool {
	const smallCount = 10 * 1000
	return q.Status.Hard[resource] >= smallCount || strings.HasPrefix(resource, "requests.") || strings.HasPrefix(resource, "limits.") ||
		slices.Contains([]string{"pods", "count/pods", "cpu", "memory"}, resource)
}

// fullest passes over an amount of zero, which forbids a thing and cannot run out.
func (q *Quota) fullest(counts func(resource string) bool) (resource string, percent float64) {
	for _, name := range slices.Sorted(maps.Keys(q.Status.Hard)) {
		used, known := q.Status.Used[name]
		if hard := q.Status.Hard[name]; known && hard > 0 && counts(name) && (resource == "" || 100*float64(used)/float64(hard) > percent) {
			resource, percent = name, 100*float64(used)/float64(hard)
		}
	}
	return resource, percent
}

// HighestUse is the highest percentage that is used of any amount, or nil if the quota reports none.
func (q *Quota) HighestUse() *float64 {
	resource, percent := q.fullest(func(string) bool { return true })
	if resource == "" || q.Malformed != "" {
		return nil
	}
	return new(math.Round(percent*10) / 10)
}
