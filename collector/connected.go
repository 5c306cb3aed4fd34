package collector

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	maxLinks = 100
	maxKeys  = 200
	maxHosts = 50
)

// connectedRecords derives the connected table, and each workload's links, from the edges.
func (s *survey) connectedRecords() []snapshot.Connected {
	// Growing a slice this large would hold it twice. The margin is for what dangles.
	var expected int
	for kind, obj := range s.topLevel() {
		if _, isBinding := obj.(*kinds.Binding); isBinding || kind.Connected {
			expected++
		}
	}
	records := make([]snapshot.Connected, 0, expected+expected/16)
	for kind, obj := range s.topLevel() {
		meta := obj.Metadata()
		if _, isBinding := obj.(*kinds.Binding); isBinding {
			records = append(records, s.bindingRecords(meta)...)
		} else if kind.Connected && (len(s.Users(meta.Ref())) > 0 || !inEveryNamespace(meta.Ref())) {
			records = append(records, s.presentRecord(kind, obj))
		}
	}
	dangling := map[snapshot.Ref][]*snapshot.Edge{}
	for _, edge := range s.edges {
		if listed := edge.To; s.dangles(edge) {
			listed.Namespace = cmp.Or(listed.Namespace, edge.From.Namespace) // a class is listed beside what needs it
			dangling[listed] = append(dangling[listed], edge)
		}
	}
	for listed, edges := range dangling {
		records = append(records, s.danglingRecord(listed.Namespace, edges))
	}
	degraded := func(link snapshot.Link) bool { return link.Status == snapshot.Degraded }
	for _, w := range s.workloads {
		slices.SortFunc(w.Record.Links, func(a, b snapshot.Link) int {
			return cmp.Or(trueFirst(degraded(a), degraded(b)), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
		})
		w.Record.Links = atMost(maxLinks, w.Record.Links)
	}
	return records
}

func inEveryNamespace(ref snapshot.Ref) bool {
	return ref.GroupKind() == kinds.ServiceAccount && ref.Name == "default" || ref.GroupKind() == kinds.ConfigMap && ref.Name == "kube-root-ca.crt"
}

func (s *survey) presentRecord(kind *kinds.Kind, obj object.Object) snapshot.Connected {
	meta, summary := obj.Metadata(), kind.Summarize(obj)
	judgement := s.Judge(meta.Ref())
	record := snapshot.Connected{
		Verdict: orHealthy(judgement), Missing: new(false), Type: summary.Type, Summary: summary.Text,
		Keys: atMost(maxKeys, summary.Keys), Hosts: hostsOf(summary),
	}
	if cause := judgement.Cause; cause.Name != "" {
		record.Cause = strings.TrimPrefix(snapshot.WorkloadKey(cause.Namespace, cause.Kind, cause.Name), meta.Namespace+"/")
	}
	return s.link(record, meta, s.Users(meta.Ref()))
}

// orHealthy is a verdict for the connected table, where a ConfigMap or an account is in order by being there.
func orHealthy(judgement kinds.Judgement) snapshot.Verdict {
	judgement.Status = cmp.Or(judgement.Status, snapshot.Healthy)
	return judgement.Verdict
}

func hostsOf(summary kinds.Summary) []string {
	return atMost(maxHosts, set(slices.Clone(summary.Hosts)))
}

// dangles reports whether an edge leads to something that a workload or a route needs, and that is absent or was not read.
func (s *survey) dangles(edge *snapshot.Edge) bool {
	if edge.Type != snapshot.Uses && edge.Type != snapshot.Routes || s.Get(edge.To) != nil {
		return false
	}
	if edge.Absent {
		return s.isConnected(edge.To) || s.Workload(edge.From) != nil && edge.To.Namespace == ""
	}
	return s.isConnected(edge.To) && (s.isConnected(edge.From) || s.Workload(edge.From) != nil)
}

func (s *survey) isConnected(ref snapshot.Ref) bool {
	kind := s.kinds[ref.GroupKind()]
	return kind != nil && kind.Connected
}

func (s *survey) danglingRecord(namespace string, edges []*snapshot.Edge) snapshot.Connected {
	to := edges[0].To
	record := snapshot.Connected{Verdict: snapshot.Verdict{Status: snapshot.Unknown, Reason: reasons.NotRead}}
	if edges[0].Absent {
		record.Missing = new(true)
		record.Verdict = snapshot.Verdict{Status: snapshot.Progressing, Reason: reasons.NotFound, Message: kinds.DoesNotExist(to)}
		if slices.ContainsFunc(edges, s.hasWaited) {
			record.Status = snapshot.Degraded
		}
	}
	users := s.Users(to)
	if to.Namespace == "" {
		users = slices.DeleteFunc(slices.Clone(users), func(w *workload) bool { return w.Ref.Namespace != namespace })
	}
	return s.link(record, &object.Meta{Kind: to.Kind, Namespace: namespace, Name: to.Name}, users)
}

// hasWaited reports whether what needs an absent object is failing, or too old to have been applied with it.
func (s *survey) hasWaited(edge *snapshot.Edge) bool {
	from, w := s.Get(edge.From), s.Workload(edge.From)
	return from == nil || !s.evidence.JustCreated(from.Metadata()) || w != nil && w.Record.Status == snapshot.Degraded
}

// bindingRecords lists a binding in the namespace of each service account that it binds and a workload uses.
func (s *survey) bindingRecords(binding *object.Meta) []snapshot.Connected {
	users := map[string][]*workload{}
	for _, w := range s.Users(binding.Ref()) {
		users[w.Ref.Namespace] = append(users[w.Ref.Namespace], w)
	}
	var records []snapshot.Connected
	for namespace := range users {
		meta := &object.Meta{Kind: binding.Kind, Namespace: namespace, Name: binding.Name}
		if binding.Namespace != "" && binding.Namespace != namespace {
			meta.Name = binding.Namespace + ":" + binding.Name
		}
		records = append(records, s.link(snapshot.Connected{Verdict: orHealthy(s.Judge(binding.Ref())), Missing: new(false)}, meta, users[namespace]))
	}
	return records
}

// link completes a record, and gives its users in the same namespace their side of it.
func (s *survey) link(r snapshot.Connected, meta *object.Meta, users []*workload) snapshot.Connected {
	r.Kind, r.Name = meta.Kind, meta.Name
	r.Place, r.UsedBy, r.Muted = s.place(meta, users), refs(users), cmp.Or(s.muted(meta), allMuted(users))
	for _, w := range users {
		if w.Ref.Namespace != r.Namespace {
			continue
		}
		link := snapshot.Link{Kind: r.Kind, Name: r.Name, Status: r.Status, Reason: r.Reason, Missing: r.Missing != nil && *r.Missing}
		if reasons.Of(r.Reason).Echo {
			link.Status, link.Reason = "", "" // the workload is its cause, and not its victim
		}
		if r.Reason == reasons.MissingKey {
			link.MissingKeys = set(w.MissingKeys(kinds.Get[*object.Config](s, meta.Ref())))
			r.MissingKeys = append(r.MissingKeys, link.MissingKeys...)
			if link.Missing = len(link.MissingKeys) > 0; !link.Missing {
				link.Status, link.Reason = snapshot.Healthy, "" // it has all that this workload needs
			}
		}
		w.Record.Links = append(w.Record.Links, link)
	}
	r.MissingKeys = atMost(maxKeys, set(r.MissingKeys))
	return r
}
