package object

import (
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall/rollcall/collector/health/rules"
	"github.com/rollcall/rollcall/shared/model/diff"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Meta is what every object has.
type Meta struct {
	Name        string
	Namespace   string
	UID         string
	Generation  int
	Created     time.Time `json:"creationTimestamp"`
	Deletion    Deadline  `json:"deletionTimestamp"`
	Labels      Pairs     `json:"-"`
	Annotations Pairs     `json:"-"`
	Finalizers  []string
	Owners      []Ref `json:"ownerReferences"`

	// AllLabels and AllAnnotations are nil once the object is decoded.
	AllLabels      map[string]string  `json:"labels"`
	AllAnnotations map[string]literal `json:"annotations"`

	Group string `json:"-"`
	Kind  string `json:"-"`
	// RemovedIn is the minor version of Kubernetes that drops the API under which it was last written, or 0.
	RemovedIn int `json:"-"`
	// Malformed is the path of a field that could not be read. Nothing else of the object is then certain.
	Malformed string `json:"-"`
	// Newest is the latest time that the object mentions.
	Newest time.Time `json:"-"`
	// Rule is what the health rules made of the object, or nil.
	Rule *rules.Result `json:"-"`
	// Secrets stand for the secret values that the object held, which any message may echo.
	Secrets []redact.Fingerprint `json:"-"`
	// Version is the whole object in the form that is compared. It is nil for what is folded into its owner.
	Version *diff.Version `json:"-"`
}

// Metadata implements Object.
func (m *Meta) Metadata() *Meta { return m }

// GroupKind is the object's kind.
func (m *Meta) GroupKind() snapshot.GroupKind {
	return snapshot.GroupKind{Group: m.Group, Kind: m.Kind}
}

// Ref names the object.
func (m *Meta) Ref() snapshot.Ref { return m.GroupKind().Ref(m.Namespace, m.Name) }

// remember keeps the fingerprints of secret values, and hands the values back.
func (m *Meta) remember(secrets []string) []string {
	m.Secrets = redact.Fingerprints(secrets)
	return secrets
}

// Written is when anything but its status was last written, where that is known.
func (m *Meta) Written() time.Time {
	if m.Version == nil {
		return time.Time{}
	}
	return m.Version.LastWrite().At
}

// Deleting reports whether the object has been told to go.
func (m *Meta) Deleting() bool { return !m.Deletion.At.IsZero() }

// Owner returns the object's controller, or else its first owner.
func (m *Meta) Owner() (Ref, bool) {
	if len(m.Owners) == 0 {
		return Ref{}, false
	}
	owner := m.Owners[max(0, slices.IndexFunc(m.Owners, func(r Ref) bool { return r.Controller }))]
	return owner, owner.Kind != "" && owner.Name != ""
}

// The annotations of other tools that are kept.
const (
	ArgoTrackingID       = "argocd.argoproj.io/tracking-id"
	HelmReleaseName      = "meta.helm.sh/release-name"
	HelmReleaseNamespace = "meta.helm.sh/release-namespace"
	DeploymentRevision   = "deployment.kubernetes.io/revision"
	RevisionHistory      = "deployment.kubernetes.io/revision-history"
	SelectedNode         = "volume.kubernetes.io/selected-node"
	RolloutRevision      = "rollout.argoproj.io/revision"
	WorkloadGeneration   = "rollout.argoproj.io/workload-generation"
)

var toolAnnotations = []string{
	ArgoTrackingID, HelmReleaseName, HelmReleaseNamespace, DeploymentRevision, RevisionHistory, RolloutRevision, WorkloadGeneration, SelectedNode,
}

// Published reports whether an annotation may leave the cluster as it is.
func Published(annotation string) bool {
	return strings.HasPrefix(annotation, "rollcall/") && !redact.SecretName(annotation) ||
		annotation == "backstage.io/kubernetes-id" || annotation == "backstage.io/kubernetes-label-selector"
}

func (m *Meta) dropAnnotations() {
	for name, value := range m.AllAnnotations {
		if Published(name) || slices.Contains(toolAnnotations, name) {
			m.Annotations = append(m.Annotations, Pair{name, redact.Text(strings.TrimSpace(string(value)), maxString)})
		}
	}
	m.Annotations.sort()
	m.AllAnnotations = nil
}

// Plain is an object of which only the metadata matters, such as a ServiceAccount.
type Plain struct {
	Meta `json:"metadata"`
}

// Ref names another object.
type Ref struct {
	APIVersion string
	Kind       string
	Namespace  string
	Name       string
	Controller bool
}

// Condition is one entry of status.conditions.
type Condition struct {
	Type    string
	Status  string
	Reason  Word
	Message Message
	Since   time.Time `json:"lastTransitionTime"`
	Updated time.Time `json:"lastUpdateTime"`
	// Heartbeat is a node's, and often the best clue to when a dump was taken.
	Heartbeat time.Time `json:"lastHeartbeatTime"`
}

// True reports whether the condition is there and holds.
func (c Condition) True() bool { return strings.EqualFold(c.Status, "True") }

// False reports whether the condition is there and is known not to hold.
func (c Condition) False() bool { return strings.EqualFold(c.Status, "False") }

// Conditions is status.conditions.
type Conditions []Condition

// UnmarshalJSONFrom takes {} for none, which is how Lua and other tools write an empty list.
func (cs *Conditions) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return json.UnmarshalDecode(dec, (*[]Condition)(cs))
	}
	var members map[string]jsontext.Value
	if err := json.UnmarshalDecode(dec, &members); err != nil || len(members) == 0 {
		return err
	}
	return errShape
}

// Get returns the condition of a type, or the zero Condition.
func (cs Conditions) Get(conditionType string) Condition {
	for _, c := range cs {
		if c.Type == conditionType {
			return c
		}
	}
	return Condition{}
}

func (cs Conditions) drop(secrets []string) {
	for i := range cs {
		cs[i].Message.drop(secrets)
	}
}
