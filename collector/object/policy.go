package object

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
)

// CalicoGroup is the API group that Calico stores its policies in.
const CalicoGroup = "crd.projectcalico.org"

// Keys that a policy's terms use for what is not a pod's label. No label's key holds a colon.
const (
	namespaceKey       = ":namespace"
	serviceAccountKey  = ":serviceaccount"
	namespaceLabelKeys = ":namespace-label:"
)

// Policy is a network policy of Kubernetes, Cilium or Calico.
type Policy struct {
	Meta  `json:"metadata"`
	Rules []Rule `json:"-"`
	// Ingress and Egress are what a policy of Kubernetes' own allows.
	Ingress, Egress []Allowance `json:"-"`
	// Opaque is true when Rollcall cannot tell which pods the policy selects.
	Opaque bool `json:"-"`

	// Spec and Specs are nil once the object is decoded.
	Spec  *policySpec
	Specs []policySpec
}

// Rule is a set of pods and the directions in which they are isolated.
type Rule struct {
	// Pods, Namespaces and Accounts must all match. A service account's only label is NameLabel.
	Pods, Namespaces, Accounts labels.Selector
	// ByNamespaceLabel is true if Namespaces needs more than their names.
	ByNamespaceLabel bool
	Ingress, Egress  bool
}

// newRule parts terms by what they are about.
func newRule(terms []Requirement, ingress, egress bool) Rule {
	rule := Rule{Ingress: ingress, Egress: egress}
	var pods, namespaces, accounts Selector
	for _, term := range terms {
		about := &pods
		switch label, ofNamespace := strings.CutPrefix(term.Key, namespaceLabelKeys); {
		case term.Key == namespaceKey:
			about, term.Key = &namespaces, NameLabel
		case term.Key == serviceAccountKey:
			about, term.Key = &accounts, NameLabel
		case ofNamespace:
			about, term.Key, rule.ByNamespaceLabel = &namespaces, label, true
		}
		about.MatchExpressions = append(about.MatchExpressions, term)
	}
	rule.Pods, rule.Namespaces, rule.Accounts = pods.Compile(), namespaces.Compile(), accounts.Compile()
	return rule
}

// Allowance is one rule of a NetworkPolicy. No peers means any, and no ports all.
type Allowance struct {
	From, To []Peer
	Ports    []PolicyPort
}

// Peer is some pods, or a block of addresses.
type Peer struct {
	PodSelector, NamespaceSelector *Selector
	IPBlock                        *struct {
		CIDR   string
		Except []string
	}
}

// PolicyPort is a port by name or number, a range of them, or with no Port all of a protocol's.
type PolicyPort struct {
	Protocol, Port string
	EndPort        int
}

type policySpec struct {
	PodSelector        Selector
	PolicyTypes, Types []string
	Ingress, Egress    []Allowance

	EndpointSelector        *Selector
	IngressDeny, EgressDeny Count
	EnableDefaultDeny       struct{ Ingress, Egress *bool }

	Selector, NamespaceSelector, ServiceAccountSelector string
}

// Reduce implements Reducer.
func (p *Policy) Reduce(*Decoder) {
	specs := p.Specs
	if p.Spec != nil {
		specs = append(specs, *p.Spec)
	}
	p.Spec, p.Specs = nil, nil
	if p.Opaque = p.Malformed != ""; p.Opaque {
		return
	}
	for _, spec := range specs {
		switch {
		case p.Group == CalicoGroup:
			p.addCalico(spec)
		case p.Kind == "NetworkPolicy":
			p.Ingress, p.Egress = spec.Ingress, spec.Egress
			p.Rules = append(p.Rules, newRule(spec.PodSelector.requirements(), true, len(spec.Egress) > 0).limitedTo(spec.PolicyTypes))
		case spec.EndpointSelector != nil: // with none, Cilium's policy is for nodes
			p.addCilium(spec)
		}
	}
}

func (r Rule) limitedTo(types []string) Rule {
	if len(types) > 0 {
		r.Ingress, r.Egress = slices.Contains(types, "Ingress"), slices.Contains(types, "Egress")
	}
	return r
}

var ciliumKeys = strings.NewReplacer(
	"k8s:", "", "any:", "",
	"io.kubernetes.pod.namespace", namespaceKey,
	"io.cilium.k8s.policy.serviceaccount", serviceAccountKey,
	"io.cilium.k8s.namespace.labels.", namespaceLabelKeys,
)

func (p *Policy) addCilium(spec policySpec) {
	terms := spec.EndpointSelector.requirements()
	for i := range terms {
		if terms[i].Key = ciliumKeys.Replace(terms[i].Key); strings.HasPrefix(terms[i].Key, "io.cilium.") {
			p.Opaque = true
			return
		}
	}
	denies := func(setting *bool) bool { return setting == nil || *setting }
	p.Rules = append(p.Rules, newRule(terms,
		len(spec.Ingress)+int(spec.IngressDeny) > 0 && denies(spec.EnableDefaultDeny.Ingress),
		len(spec.Egress)+int(spec.EgressDeny) > 0 && denies(spec.EnableDefaultDeny.Egress),
	))
}

func (p *Policy) addCalico(spec policySpec) {
	pods, podsOK := calicoTerms(spec.Selector, "")
	namespaces, namespacesOK := calicoTerms(spec.NamespaceSelector, namespaceLabelKeys)
	if p.Opaque = !podsOK || !namespacesOK || spec.ServiceAccountSelector != ""; p.Opaque {
		return
	}
	rule := newRule(slices.Concat(pods, namespaces), len(spec.Ingress) > 0 || len(spec.Egress) == 0, len(spec.Egress) > 0)
	p.Rules = append(p.Rules, rule.limitedTo(spec.Types))
}

var (
	calicoTerm  = regexp.MustCompile(`^(?:(!?)has\(\s*([\w./-]+)\s*\)|([\w./-]+)\s*(==|!=| in| not in)\s*(\{[^{}]*\}|'[^']*'|"[^"]*"))$`)
	calicoValue = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	calicoKeys  = map[string]string{
		"projectcalico.org/namespace":                 namespaceKey,
		"projectcalico.org/serviceaccount":            serviceAccountKey,
		namespaceLabelKeys + "projectcalico.org/name": namespaceKey,
	}
)

// calicoTerms reads the selectors that are terms joined by &&, and reports false for any other.
func calicoTerms(selector, keyPrefix string) ([]Requirement, bool) {
	var terms []Requirement
	for text := range strings.SplitSeq(selector, "&&") {
		text = strings.TrimSpace(text)
		if text == "" || text == "all()" || text == "projectcalico.org/orchestrator == 'k8s'" {
			continue
		}
		match := calicoTerm.FindStringSubmatch(text)
		if match == nil {
			return nil, false
		}
		negated, tested, compared, operator, values := match[1] != "", match[2], match[3], match[4], match[5]
		term := Requirement{Key: keyPrefix + tested + compared, Operator: "In"}
		switch {
		case negated:
			term.Operator = "DoesNotExist"
		case tested != "":
			term.Operator = "Exists"
		case operator == "!=" || operator == " not in":
			term.Operator = "NotIn"
		}
		for _, quoted := range calicoValue.FindAllString(values, -1) {
			term.Values = append(term.Values, quoted[1:len(quoted)-1])
		}
		if key, ok := calicoKeys[term.Key]; ok {
			term.Key = key
		} else if strings.Contains(term.Key, "projectcalico.org/") {
			return nil, false
		}
		terms = append(terms, term)
	}
	return terms, true
}
