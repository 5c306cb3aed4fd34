package object

import (
	"regexp"
	"slices"
	"strings"
)

// Keys that a Rule's terms use for what is not a pod's label. No label's key holds a colon.
const (
	NamespaceKey       = ":namespace"
	ServiceAccountKey  = ":serviceaccount"
	NamespaceLabelKeys = ":namespace-label:"
)

// Policy is a network policy of Kubernetes, Cilium or Calico.
type Policy struct {
	Meta  `json:"metadata"`
	Rules []Rule `json:"-"`
	// Opaque is true when Rollcall cannot tell which pods the policy selects.
	Opaque bool `json:"-"`

	// Spec and Specs are nil once the object is decoded.
	Spec  *policySpec
	Specs []policySpec
}

// Rule is a set of pods and the directions in which they are isolated.
type Rule struct {
	Terms           []Requirement
	Ingress, Egress bool
}

type policySpec struct {
	PodSelector        Selector
	PolicyTypes, Types []string
	Ingress, Egress    Count

	EndpointSelector        *Selector
	IngressDeny, EgressDeny Count
	EnableDefaultDeny       struct{ Ingress, Egress *bool }

	Selector, NamespaceSelector, ServiceAccountSelector string
}

func (p *Policy) reduce(*Decoder) {
	specs := p.Specs
	if p.Spec != nil {
		specs = append(specs, *p.Spec)
	}
	p.Spec, p.Specs = nil, nil
	if p.Opaque = p.Odd != ""; p.Opaque {
		return
	}
	for _, spec := range specs {
		switch {
		case p.Kind == "NetworkPolicy":
			rule := Rule{Terms: spec.PodSelector.Requirements(), Ingress: true, Egress: spec.Egress > 0}
			p.Rules = append(p.Rules, rule.limitedTo(spec.PolicyTypes))
		case strings.HasPrefix(p.Kind, "Calico"):
			p.addCalico(spec)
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
	"io.kubernetes.pod.namespace", NamespaceKey,
	"io.cilium.k8s.policy.serviceaccount", ServiceAccountKey,
	"io.cilium.k8s.namespace.labels.", NamespaceLabelKeys,
)

func (p *Policy) addCilium(spec policySpec) {
	terms := spec.EndpointSelector.Requirements()
	for i := range terms {
		if terms[i].Key = ciliumKeys.Replace(terms[i].Key); strings.HasPrefix(terms[i].Key, "io.cilium.") {
			p.Opaque = true
			return
		}
	}
	denies := func(setting *bool) bool { return setting == nil || *setting }
	p.Rules = append(p.Rules, Rule{
		Terms:   terms,
		Ingress: spec.Ingress+spec.IngressDeny > 0 && denies(spec.EnableDefaultDeny.Ingress),
		Egress:  spec.Egress+spec.EgressDeny > 0 && denies(spec.EnableDefaultDeny.Egress),
	})
}

func (p *Policy) addCalico(spec policySpec) {
	pods, podsOK := calicoTerms(spec.Selector, "")
	namespaces, namespacesOK := calicoTerms(spec.NamespaceSelector, NamespaceLabelKeys)
	if p.Opaque = !podsOK || !namespacesOK || spec.ServiceAccountSelector != ""; p.Opaque {
		return
	}
	rule := Rule{Terms: slices.Concat(pods, namespaces), Ingress: spec.Ingress > 0 || spec.Egress == 0, Egress: spec.Egress > 0}
	p.Rules = append(p.Rules, rule.limitedTo(spec.Types))
}

var (
	calicoTerm  = regexp.MustCompile(`^(?:(!?)has\(\s*([\w./-]+)\s*\)|([\w./-]+)\s*(==|!=| in| not in)\s*(\{[^{}]*\}|'[^']*'|"[^"]*"))$`)
	calicoValue = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	calicoKeys  = map[string]string{
		"projectcalico.org/namespace":                 NamespaceKey,
		"projectcalico.org/serviceaccount":            ServiceAccountKey,
		NamespaceLabelKeys + "projectcalico.org/name": NamespaceKey,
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
		term := Requirement{Key: keyPrefix + tested + compared, Operator: In}
		switch {
		case negated:
			term.Operator = DoesNotExist
		case tested != "":
			term.Operator = Exists
		case operator == "!=" || operator == " not in":
			term.Operator = NotIn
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
