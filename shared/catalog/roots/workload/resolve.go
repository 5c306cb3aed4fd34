package workload

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/spelling"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Resolve takes the first of these that names anything: a service key, a workload's own
// name, an app label, a pod's name. Each may follow a kind or a namespace.
func Resolve(v *view.View, request query.Fetch) (view.Target, error) {
	qualifier, name, qualified := strings.Cut(request.ID, "/")
	if !qualified {
		qualifier, name = "", request.ID
	}
	kind, _ := spelling.WorkloadKind(qualifier)
	candidates := func(f view.Frame) []uint32 {
		rows := f.Within(request, f.All())
		if !qualified {
			return rows
		}
		ofKind := slices.DeleteFunc(slices.Clone(rows), func(row uint32) bool { return !strings.EqualFold(f.Text(facet.Kind, row), kind) })
		if len(ofKind) > 0 {
			return ofKind
		}
		return slices.DeleteFunc(rows, func(row uint32) bool { return f.Text(facet.Namespace, row) != qualifier })
	}
	for _, find := range []func() view.Frame{
		func() view.Frame { return v.Lookup(view.ResourceRoot, nil, facet.Name, name) },
		func() view.Frame { return v.Lookup(view.ResourceRoot, nil, facet.Workload, name) },
		func() view.Frame {
			return v.Scan(view.ResourceRoot, nil, facet.AppLabels, func(labels column.Cell) bool { return column.HasItem(labels, name) })
		},
	} {
		f := find()
		if rows := candidates(f); len(rows) > 0 {
			if qualified && !strings.EqualFold(f.Text(facet.Kind, rows[0]), kind) {
				request.Namespace = qualifier
			}
			return instancesOf(f, rows, request, nil)
		}
	}
	if _, isKind := spelling.WorkloadKind(qualifier); !isKind && qualified {
		request.Namespace = cmp.Or(request.Namespace, qualifier)
	}
	if _, isController := snapshot.ControllerKinds.Named(kind); !isController {
		if f, rows, pod := podOwners(v, name, request); len(rows) > 0 {
			return instancesOf(f, rows, request, pod)
		}
	}
	return view.Target{}, v.Frame(view.ResourceRoot).NotFound(request)
}

// instancesOf widens some instances to their whole resource, if they all belong to one.
func instancesOf(f view.Frame, rows []uint32, request query.Fetch, pod *present.Pod) (view.Target, error) {
	worst := map[string]uint32{}
	for _, row := range slices.Backward(WorstFirst(f, rows)) {
		worst[f.Text(facet.ID, row)] = row
	}
	if len(worst) > 1 {
		var candidates []query.Candidate
		for id, row := range maps.All(worst) {
			candidates = append(candidates, query.Candidate{ID: id, Status: f.Text(facet.Status, row)})
		}
		return view.Target{}, present.Ambiguous(request, candidates)
	}
	whole := f.View.Lookup(view.ResourceRoot, nil, facet.ID, f.Text(facet.ID, rows[0]))
	return view.Target{Frame: whole, Rows: WorstFirst(whole, whole.Within(request, whole.All())), Pod: pod}, nil
}

// A generated name is cut to 58 characters before its 5 random ones. Those hold no vowels, and so
// tell a pod's name from a word; a digit does as well.
const (
	generatedStem = 58
	generatedName = 63
	randomPart    = `([bcdfghjklmnpqrstvwxz0-9]+|[a-z]*[0-9][a-z0-9]*)`
)

var (
	afterReplicaSet = regexp.MustCompile(`^-` + randomPart + `(-[a-z0-9]{5})?$`)
	afterOwner      = regexp.MustCompile(`^(-[0-9]+)?-` + randomPart + `$`)
	podSuffixes     = map[string]*regexp.Regexp{
		"Deployment":  afterReplicaSet,
		"Rollout":     afterReplicaSet,
		"StatefulSet": regexp.MustCompile(`^-[0-9]+$`),
		"CronJob":     regexp.MustCompile(`^-[0-9]{8,}(-[a-z0-9]{5})?$`),
	}
)

// couldName reports whether a controller of this kind and name would give a pod, or its ReplicaSet or Job, that name.
func couldName(kind, owner, pod string) bool {
	if len(pod) == generatedName && (strings.HasPrefix(owner+"-", pod[:generatedStem]) ||
		strings.HasPrefix(pod, owner+"-") && generatedStem-len(owner) <= len("-0123456789")) {
		return true
	}
	suffix, isPrefix := strings.CutPrefix(pod, owner)
	if kind == "StatefulSet" {
		return isPrefix && podSuffixes[kind].MatchString(suffix)
	}
	return isPrefix && len(suffix) >= len("-x7k2p") && cmp.Or(podSuffixes[kind], afterOwner).MatchString(suffix)
}

// podOwners finds the instances that list a pod, or remember it, or else would have named it so.
func podOwners(v *view.View, name string, request query.Fetch) (view.Frame, []uint32, *present.Pod) {
	f := v.Scan(view.ResourceRoot, nil, facet.Workload, func(owner column.Cell) bool {
		return strings.HasPrefix(name, owner.Text()+"-") || len(name) == generatedName && strings.HasPrefix(owner.Text(), name[:generatedStem])
	})
	rows := f.Within(request, f.All())
	var listing, remembering, naming []uint32
	for i, w := range view.Records[snapshot.Workload](f, rows) {
		switch {
		case slices.ContainsFunc(w.Pods, func(p snapshot.Pod) bool { return p.Name == name }),
			slices.ContainsFunc(w.Owners, func(o snapshot.Owner) bool { return o.Name == name }):
			listing = append(listing, rows[i])
		case slices.ContainsFunc(w.Memory.Pods, func(p snapshot.FormerPod) bool { return p.Name == name }):
			remembering = append(remembering, rows[i])
		case couldName(w.Kind, w.Name, name):
			naming = append(naming, rows[i])
		}
	}
	pod := &present.Pod{Name: name, Gone: len(listing) == 0 && len(remembering) > 0}
	if known := slices.Concat(listing, remembering); len(known) > 0 {
		if len(listing) > 0 {
			known = listing
		}
		if len(known) == 1 {
			pod.Cluster, pod.Namespace = f.Text(facet.Cluster, known[0]), f.Text(facet.Namespace, known[0])
		}
		return f, known, pod
	}
	// web-v2-x7k2p could be a pod of web, but is far likelier one of web-v2.
	longest := 0
	for _, row := range naming {
		longest = max(longest, len(f.Text(facet.Workload, row)))
	}
	return f, slices.DeleteFunc(naming, func(row uint32) bool { return len(f.Text(facet.Workload, row)) < longest }), pod
}

// readFoldedKind answers for the kinds that are folded into their workloads.
func readFoldedKind(_ *view.View, word string) (spelling.KindAlias, bool) {
	if spelling.Matches(word, snapshot.ReplicaSet) {
		return spelling.KindAlias{Expand: "ownership"}, true
	}
	return spelling.KindAlias{Expand: "pods"}, spelling.Matches(word, snapshot.BarePod)
}
