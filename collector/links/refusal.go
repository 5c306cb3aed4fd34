package links

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// How the API server's admission plugins word a refusal.
var (
	byQuota      = regexp.MustCompile(`(?:exceeded|failed) quota: ([a-z0-9.-]*[a-z0-9])(?:, requested: ([\w./-]+)=|: must specify ([\w./-]+))?`)
	byLimitRange = regexp.MustCompile(`(?:maximum|minimum) ([\w./-]+) usage per (?:Container|Pod)|([\w./-]+) max limit to request ratio|must be less than or equal to ([\w./-]+) limit`)
	bySecurity   = regexp.MustCompile(`violates PodSecurity "(baseline|restricted)`)
	byWebhook    = regexp.MustCompile(`(failed calling|admission) webhook "([a-z0-9.-]+)"`)
	byRBAC       = regexp.MustCompile(`system:serviceaccount:([a-z0-9-]+):([a-z0-9.-]+)\\?" cannot (get|list|watch|create|update|patch|delete) `)
	byAutoscaler = regexp.MustCompile(`missing request for (cpu|memory)`)
	byRegistry   = regexp.MustCompile(`(?i)unauthori[sz]ed|authentication|authorization|denied|forbidden|credentials|\b40[13]\b`)
)

// refusal finds what keeps a workload's pods from being made or placed, or gives them too little.
func (l *linker) refusal(w *kinds.Workload) *snapshot.Fault {
	if w.Record.Status != snapshot.Degraded && w.Record.Status != snapshot.Progressing {
		return nil
	}
	namespace, message := kinds.Namespace.Ref("", w.Ref.Namespace), w.Record.Message
	var found *snapshot.Fault
	if match := byQuota.FindStringSubmatch(message); match != nil {
		detail := strings.TrimSuffix("the quota refuses new pods over "+match[2]+match[3], " over ")
		found = fault(reasons.QuotaExceeded, detail, kinds.ResourceQuota.Ref(w.Ref.Namespace, match[1]))
	} else if match := byLimitRange.FindStringSubmatch(message); match != nil {
		found = fault(reasons.OutsideLimits, "a limit range refuses the pods' "+strings.Join(match[1:], ""), l.governing(namespace, kinds.LimitRange)...)
	} else if match := bySecurity.FindStringSubmatch(message); match != nil {
		found = fault(reasons.PodSecurityDenies, "the pods do not meet the "+match[1]+" level that their namespace enforces", namespace)
	} else if match := byWebhook.FindStringSubmatch(message); match != nil && match[1] == "admission" {
		found = fault(reasons.WebhookDenies, "an admission webhook refuses the pods", l.withWebhook(match[2])...)
	} else if match != nil {
		found = fault(reasons.WebhookFails, "an admission webhook fails closed and does not answer", l.withWebhook(match[2])...)
	} else if w.Record.Reason == reasons.Unschedulable {
		found = l.exclusion(w)
	} else if w.Record.Reason == reasons.OOMKilled && takesDefaultLimit(w) {
		found = tentative(fault(reasons.DefaultLimit, "the pods are killed at a memory limit that they do not set themselves", l.governing(namespace, kinds.LimitRange)...))
	}
	if found == nil || len(found.By) == 0 {
		return nil
	}
	return found
}

func takesDefaultLimit(w *kinds.Workload) bool {
	return w.Template.PodLevel.MemoryLimit == 0 && slices.ContainsFunc(w.Record.Issues, func(issue snapshot.ContainerIssue) bool {
		own := w.Template.Container(issue.Container)
		return issue.MemoryLimit > 0 && own.Name != "" && own.Resources.MemoryLimit == 0
	})
}

// checkScaling blames a workload whose autoscaler says that it lacks a request. Its pods serve all the same.
func (l *linker) checkScaling(w *kinds.Workload) {
	for _, edge := range l.EdgesTo(w.Ref) {
		if edge.Type != snapshot.Scales || w.Record.Status == snapshot.Degraded {
			continue
		}
		if match := byAutoscaler.FindStringSubmatch(l.Judge(edge.From).Message); match != nil {
			edge.Fault = tentative(fault(reasons.NoRequest, "it cannot be autoscaled without a "+match[1]+" request", w.Ref))
		}
	}
}

func (l *linker) governing(ref snapshot.Ref, kind snapshot.GroupKind) (found []snapshot.Ref) {
	for _, edge := range l.EdgesTo(ref) {
		if edge.From.GroupKind() == kind {
			found = append(found, edge.From)
		}
	}
	return found
}

func (l *linker) withWebhook(name string) (found []snapshot.Ref) {
	for _, obj := range slices.Concat(l.List(kinds.ValidatingWebhookConfiguration), l.List(kinds.MutatingWebhookConfiguration)) {
		if configuration := obj.(*kinds.WebhookConfiguration); slices.ContainsFunc(configuration.Webhooks, func(hook kinds.Webhook) bool { return hook.Name == name }) {
			found = append(found, configuration.Ref())
		}
	}
	return found
}

// checkPulls blames a pull secret, unless the registry has said that the image does not exist.
func (l *linker) checkPulls(w *kinds.Workload) {
	if reasons.Of(w.Record.Reason).Class != reasons.ImagePull || len(w.Pods) == 0 {
		return
	}
	message := w.Record.Message
	for _, c := range w.Template.Containers {
		message = strings.ReplaceAll(message, c.Image, "")
	}
	refused := byRegistry.MatchString(message)
	if !refused && (strings.Contains(message, "not found") || strings.Contains(message, "manifest unknown")) {
		return
	}
	// Only a pod shows the secrets that it gets from its service account.
	for _, need := range slices.Concat(w.Template.Needs, w.Pods[0].Template.Needs) {
		secret := need.In(w.Ref.Namespace)
		switch edge := (snapshot.Edge{Type: snapshot.Uses, From: w.Ref, To: secret, Absent: kinds.Absent(l, secret)}); {
		case !need.Pull:
		case edge.Absent:
			l.blame(edge, fault(reasons.PullRefused, "the pull secret does not exist", secret))
		case refused:
			l.blame(edge, fault(reasons.PullRefused, "the registry does not take the pull secret", secret))
		}
	}
}

// checkRights blames the service account of pods that fail, and say that the API server refused them.
func (l *linker) checkRights(w *kinds.Workload) {
	match := byRBAC.FindStringSubmatch(w.Record.Message)
	if match == nil || match[1] != w.Ref.Namespace || match[2] != cmp.Or(w.Template.ServiceAccount, "default") {
		return
	}
	account := kinds.ServiceAccount.Ref(match[1], match[2])
	l.blame(snapshot.Edge{Type: snapshot.Uses, From: w.Ref, To: account}, fault(reasons.Forbidden, "no binding gives the service account a right to "+match[3]+" that the pods need", account))
}

// checkEviction finds the budgets that hold a pod on a cordoned node.
func (l *linker) checkEviction(w *kinds.Workload) {
	held := slices.ContainsFunc(w.Pods, func(pod *object.Pod) bool {
		node := kinds.Get[*object.Node](l, kinds.Node.Ref("", pod.Node))
		return node != nil && node.Spec.Unschedulable && pod.Active()
	})
	for _, edge := range l.EdgesTo(w.Ref) {
		if held && edge.From.GroupKind() == kinds.PodDisruptionBudget && l.Judge(edge.From).Reason == reasons.BlocksDrain {
			edge.Fault = fault(reasons.BlocksEviction, "it allows no disruption, so a pod cannot leave its cordoned node", edge.From)
		}
	}
}
