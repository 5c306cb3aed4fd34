package kinds

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const admissionGroup = "admissionregistration.k8s.io"

// The kinds that put a Service in the API server's way.
var (
	ValidatingWebhookConfiguration = snapshot.GroupKind{Group: admissionGroup, Kind: "ValidatingWebhookConfiguration"}
	MutatingWebhookConfiguration   = snapshot.GroupKind{Group: admissionGroup, Kind: "MutatingWebhookConfiguration"}
	APIService                     = snapshot.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}
)

var extensionKinds = []*Kind{
	{GroupKind: ValidatingWebhookConfiguration, Resource: "validatingwebhookconfigurations", Versions: v1, ClusterScoped: true, Behavior: webhooks},
	{GroupKind: MutatingWebhookConfiguration, Resource: "mutatingwebhookconfigurations", Versions: v1, ClusterScoped: true, Behavior: webhooks},
	{GroupKind: APIService, Resource: "apiservices", Versions: v1, ClusterScoped: true, Behavior: typed[*apiService]{edges: apiServiceEdges, judge: judgeAPIService}},
}

var webhooks = typed[*WebhookConfiguration]{edges: webhookEdges, judge: judgeWebhooks}

// WebhookConfiguration is a validating or mutating one.
type WebhookConfiguration struct {
	object.Meta `json:"metadata"`
	APIVersion  string
	Webhooks    []Webhook
}

// Webhook is one webhook of a configuration. Its URL, if it has one, is not kept.
type Webhook struct {
	Name, FailurePolicy string
	ClientConfig        struct {
		Service  serviceRef
		CABundle object.CABundle
	}
	NamespaceSelector, ObjectSelector object.Selector
	Rules                             []struct{ APIGroups, Operations, Resources []string }
}

type serviceRef struct{ Namespace, Name, Port string }

func (s serviceRef) edge(c Cluster, from snapshot.Ref) snapshot.Edge {
	edge := needs(c, from, snapshot.Routes, Service.Ref(s.Namespace, s.Name))
	edge.Port = cmp.Or(s.Port, "443")
	return edge
}

// FailsClosed reports whether requests are refused while the webhook does not answer.
func (w *WebhookConfiguration) FailsClosed(hook Webhook) bool {
	return len(hook.Rules) > 0 && (hook.FailurePolicy == "Fail" || hook.FailurePolicy == "" && !strings.HasSuffix(w.APIVersion, "v1beta1"))
}

func webhookEdges(c Cluster, w *WebhookConfiguration) []snapshot.Edge {
	var edges []snapshot.Edge
	var selectors []labels.Selector
	for _, hook := range w.Webhooks {
		edge := hook.ClientConfig.Service.edge(c, w.Ref())
		edge.Absent = edge.Absent && w.FailsClosed(hook)
		if edges = append(edges, edge); len(hook.Rules) > 0 {
			selectors = append(selectors, hook.NamespaceSelector.Compile())
		}
	}
	for _, namespace := range c.Namespaces() {
		set := c.NamespaceLabels(namespace)
		if slices.ContainsFunc(selectors, func(selector labels.Selector) bool { return selector.Matches(set) }) {
			edges = append(edges, snapshot.Edge{Type: snapshot.Governs, From: w.Ref(), To: Namespace.Ref("", namespace)})
		}
	}
	return edges
}

// judgeWebhooks gives no status where a backend is outside the cluster, or was not read, and nothing else is wrong.
func judgeWebhooks(c Cluster, w *WebhookConfiguration) Judgement {
	var j, skipped Judgement
	var expiresAt time.Time
	seen := len(w.Webhooks) > 0
	for _, hook := range w.Webhooks {
		edge, bundle := hook.ClientConfig.Service.edge(c, w.Ref()), object.Validity(hook.ClientConfig.CABundle)
		var fault Judgement
		if edge.To.Name != "" {
			fault = backendFault(c, &edge)
		}
		if expired := judgeValidity(c, bundle); fault.Status == "" && expired.Status == snapshot.Degraded {
			fault = expired
			fault.Message = "its CA bundle has expired"
		}
		if !bundle.NotAfter.IsZero() && (expiresAt.IsZero() || bundle.NotAfter.Before(expiresAt)) {
			expiresAt = bundle.NotAfter
		}
		switch seen = seen && c.Get(edge.To) != nil; {
		case fault.Status == "":
		case !w.FailsClosed(hook):
			skipped = verdict(snapshot.Suspended, reasons.WebhookSkipped, "webhook "+hook.Name+" fails open, and "+fault.Message)
		case j.Status == "":
			j = brokenBy(fault.Cause, reasons.WebhookUnavailable, "webhook "+hook.Name+" fails closed, and "+fault.Message).since(fault.Since)
		}
	}
	if j = cmp.Or(j, skipped); j.Status == "" && seen {
		j = healthy
	}
	j.ExpiresAt = expiresAt
	return j
}

type apiService struct {
	object.Meta `json:"metadata"`
	Spec        struct {
		Service  serviceRef
		CABundle object.CABundle
	}
	Status struct{ Conditions object.Conditions }
}

func apiServiceEdges(c Cluster, a *apiService) []snapshot.Edge {
	edge := a.Spec.Service.edge(c, a.Ref())
	// A managed control plane may reach a backend that the cluster does not show.
	edge.Absent = edge.Absent && !a.Status.Conditions.Get("Available").True()
	return []snapshot.Edge{edge}
}

// judgeAPIService goes by the API server's own probe.
func judgeAPIService(_ Cluster, a *apiService) Judgement {
	j := noStatus
	switch available := a.Status.Conditions.Get("Available"); {
	case available.True():
		j = healthy.since(available.Since)
	case available.False():
		j = fromCondition(snapshot.Degraded, available)
	}
	j.ExpiresAt = a.Spec.CABundle.NotAfter
	return j
}
