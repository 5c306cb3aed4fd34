package links

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// lately is how recent a node's last write must be for its taint to be suspected while other nodes are open.
const lately = 6 * time.Hour

// exclusion works out, with the scheduler's own code, whether labels or taints leave a workload no node.
func (l *linker) exclusion(w *kinds.Workload) *snapshot.Fault {
	nodes := l.List(kinds.Node)
	if len(nodes) == 0 {
		return nil
	}
	required, tolerations := requiredAffinity(w.Template), tolerationsOf(w.Template)
	var closed, newlyClosed []snapshot.Ref
	var taints []string
	open := map[string]bool{}
	for _, obj := range nodes {
		node := obj.(*object.Node)
		if l.nodeLabels[node] == nil {
			l.nodeLabels[node] = node.Labels.Map()
		}
		if matches, _ := required.Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: l.nodeLabels[node]}}); !matches {
			continue
		}
		taint, repelled := scheduling.FindMatchingUntoleratedTaint(logr.Discard(), taintsOf(node), tolerations, keepsOff, true)
		if !repelled {
			open[node.Name] = true
			continue
		}
		if strings.HasPrefix(taint.Key, "node.kubernetes.io/") || l.Evidence().Now.Sub(node.Written()) < lately {
			newlyClosed, taints = append(newlyClosed, node.Ref()), slices.Insert(taints, 0, taint.Key)
		} else {
			closed, taints = append(closed, node.Ref()), append(taints, taint.Key)
		}
	}
	switch {
	case len(open) > 0 && newlyClosed != nil:
		return tentative(fault(reasons.NodeExcludes, "the taint "+taints[0]+" keeps pods off a node, and no other takes them", newlyClosed...))
	case len(open) > 0:
		return l.crowding(w, open)
	case newlyClosed != nil:
		closed = newlyClosed
	case closed == nil:
		return fault(reasons.NoNodeMatches, "no node has "+unmet(w.Template, nodes), w.Ref)
	}
	return fault(reasons.NodeExcludes, "the pods do not tolerate the taint "+taints[0]+", and no other node suits them", closed...)
}

func keepsOff(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }

func taintsOf(node *object.Node) (taints []corev1.Taint) {
	for _, t := range node.Spec.Taints {
		taints = append(taints, corev1.Taint{Key: t.Key, Value: t.Value, Effect: corev1.TaintEffect(t.Effect)})
	}
	if node.Spec.Unschedulable {
		taints = append(taints, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
	}
	return taints
}

func tolerationsOf(t *object.Template) (tolerations []corev1.Toleration) {
	for _, own := range t.Tolerations {
		tolerations = append(tolerations, corev1.Toleration{
			Key: own.Key, Operator: corev1.TolerationOperator(own.Operator), Value: own.Value, Effect: corev1.TaintEffect(own.Effect),
		})
	}
	return tolerations
}

func requiredAffinity(t *object.Template) nodeaffinity.RequiredNodeAffinity {
	convert := func(terms []object.Requirement) (converted []corev1.NodeSelectorRequirement) {
		for _, term := range terms {
			converted = append(converted, corev1.NodeSelectorRequirement{Key: term.Key, Operator: corev1.NodeSelectorOperator(term.Operator), Values: term.Values})
		}
		return converted
	}
	pod := &corev1.Pod{Spec: corev1.PodSpec{NodeSelector: t.NodeSelector}}
	if own := cmp.Or(t.Affinity, &object.Affinity{}).NodeAffinity.Required; own != nil {
		selector := new(corev1.NodeSelector)
		for _, term := range own.NodeSelectorTerms {
			selector.NodeSelectorTerms = append(selector.NodeSelectorTerms, corev1.NodeSelectorTerm{MatchExpressions: convert(term.MatchExpressions), MatchFields: convert(term.MatchFields)})
		}
		pod.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: selector}}
	}
	return nodeaffinity.GetRequiredNodeAffinity(pod)
}

// unmet names a label of the node selector that no node has.
func unmet(t *object.Template, nodes []object.Object) string {
	for _, key := range slices.Sorted(maps.Keys(t.NodeSelector)) {
		if !slices.ContainsFunc(nodes, func(node object.Object) bool { return node.Metadata().Labels.Get(key) == t.NodeSelector[key] }) {
			return "the label " + key + "=" + t.NodeSelector[key]
		}
	}
	return "all the labels that the pods ask for"
}
