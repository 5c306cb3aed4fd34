package roots

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

var kindAbbreviations = map[string]string{
	"deploy": "deployment", "sts": "statefulset", "ds": "daemonset", "cj": "cronjob", "ro": "rollout", "po": "pod", "rs": "replicaset",
	"job": "job",
}

// workloadKind reads a kind as kubectl does, and gives it in lower case.
func workloadKind(word string) (kind string, known bool) {
	word, _, _ = strings.Cut(strings.ToLower(word), ".")
	for short, kind := range kindAbbreviations {
		if word == short || word == kind || word == kind+"s" {
			return kind, true
		}
	}
	return word, false
}

// namedPod is the pod that an id named, where only one instance can have had it.
type namedPod struct {
	Name      string `json:"name"`
	Cluster   string `json:"cluster,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	// Gone is true for a pod that its workload no longer lists.
	Gone bool `json:"gone,omitempty"`
}

// resolveWorkload takes the first of these that names anything: a service key, a workload's own
// name, an app label, a pod's name. Each may follow a kind or a namespace.
func resolveWorkload(v *View, request query.Fetch) (Target, error) {
	qualifier, name, qualified := strings.Cut(request.ID, "/")
	if !qualified {
		qualifier, name = "", request.ID
	}
	kind, _ := workloadKind(qualifier)
	candidates := func(f Frame) []uint32 {
		rows := f.within(request, f.all())
		if !qualified {
			return rows
		}
		ofKind := slices.DeleteFunc(slices.Clone(rows), func(row uint32) bool { return !strings.EqualFold(f.text("kind", row), kind) })
		if len(ofKind) > 0 {
			return ofKind
		}
		return slices.DeleteFunc(rows, func(row uint32) bool { return f.text("namespace", row) != qualifier })
	}
	for _, find := range []func() Frame{
		func() Frame { return v.lookup(resourceRoot, nil, "name", name) },
		func() Frame { return v.lookup(resourceRoot, nil, "workload", name) },
		func() Frame {
			return v.scan(resourceRoot, nil, "app_labels", func(labels column.Cell) bool { return hasItem(labels, name) })
		},
	} {
		f := find()
		if rows := candidates(f); len(rows) > 0 {
			if qualified && !strings.EqualFold(f.text("kind", rows[0]), kind) {
				request.Namespace = qualifier
			}
			return instancesOf(f, rows, request, nil)
		}
	}
	if _, isKind := workloadKind(qualifier); !isKind && qualified {
		request.Namespace = cmp.Or(request.Namespace, qualifier)
	}
	if !slices.Contains([]string{"deployment", "statefulset", "daemonset", "cronjob", "rollout"}, kind) {
		if f, rows, pod := podOwners(v, name, request); len(rows) > 0 {
			return instancesOf(f, rows, request, pod)
		}
	}
	return Target{}, v.frame(resourceRoot).notFound(request)
}

// instancesOf widens some instances to their whole resource, if they all belong to one.
func instancesOf(f Frame, rows []uint32, request query.Fetch, pod *namedPod) (Target, error) {
	worst := map[string]uint32{}
	for _, row := range slices.Backward(f.worstFirst(rows)) {
		worst[f.text(engine.ID, row)] = row
	}
	if len(worst) > 1 {
		var candidates []query.Candidate
		for id, row := range maps.All(worst) {
			candidates = append(candidates, query.Candidate{ID: id, Status: f.text("status", row)})
		}
		return Target{}, ambiguous(request, candidates)
	}
	whole := f.view.lookup(resourceRoot, nil, engine.ID, f.text(engine.ID, rows[0]))
	return Target{Frame: whole, rows: whole.worstFirst(whole.within(request, whole.all())), pod: pod}, nil
}

// worstFirst puts instances in their one order.
func (f Frame) worstFirst(rows []uint32) []uint32 {
	statuses, clusters, namespaces, names := f.Column("status"), f.Column("cluster"), f.Column("namespace"), f.Column("workload")
	rank := func(row int) int { return slices.Index(snapshot.Statuses, snapshot.Status(statuses.At(row).Text())) }
	return slices.SortedFunc(slices.Values(rows), func(x, y uint32) int {
		a, b := int(x), int(y)
		return cmp.Or(rank(a)-rank(b), cmp.Compare(clusters.At(a), clusters.At(b)),
			cmp.Compare(namespaces.At(a), namespaces.At(b)), cmp.Compare(names.At(a), names.At(b)))
	})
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
func podOwners(v *View, name string, request query.Fetch) (Frame, []uint32, *namedPod) {
	f := v.scan(resourceRoot, nil, "workload", func(owner column.Cell) bool {
		return strings.HasPrefix(name, owner.Text()+"-") || len(name) == generatedName && strings.HasPrefix(owner.Text(), name[:generatedStem])
	})
	rows := f.within(request, f.all())
	var listing, remembering, naming []uint32
	for i, w := range records[workload](f, rows) {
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
	pod := &namedPod{Name: name, Gone: len(listing) == 0 && len(remembering) > 0}
	if known := slices.Concat(listing, remembering); len(known) > 0 {
		if len(listing) > 0 {
			known = listing
		}
		if len(known) == 1 {
			pod.Cluster, pod.Namespace = f.text("cluster", known[0]), f.text("namespace", known[0])
		}
		return f, known, pod
	}
	// web-v2-x7k2p could be a pod of web, but is far likelier one of web-v2.
	longest := 0
	for _, row := range naming {
		longest = max(longest, len(f.text("workload", row)))
	}
	return f, slices.DeleteFunc(naming, func(row uint32) bool { return len(f.text("workload", row)) < longest }), pod
}
