package collector

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rollcall/rollcall/collector/health"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	maxLinks = 100
	maxKeys  = 200
	maxHosts = 50
)

// connection is a connected object's record in the making.
type connection struct {
	record snapshot.Connected
	meta   *object.Meta
	users  []*workload
	// lacking has the keys that each user needs and does not find.
	lacking map[*workload][]string
}

// connect finds what each workload uses or is reached through, and judges those objects.
func (s *survey) connect() []snapshot.Connected {
	s.addConfigs()
	s.addServiceAccounts()
	s.addClaims()
	for _, w := range s.workloads {
		s.connectNeeds(w)
	}
	s.judgeClaims()
	s.addBindings()
	s.addServices()
	s.addRoutes()
	s.addAutoscalers()
	s.addBudgets()

	order := slices.SortedFunc(maps.Keys(s.connected), func(a, b health.Subject) int {
		if a.Namespace != b.Namespace { // The order of their keys, which spares byKey a copy.
			return cmp.Compare(a.Namespace+"/", b.Namespace+"/")
		}
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	records := make([]snapshot.Connected, 0, len(order))
	for _, at := range order {
		if c := s.connected[at]; len(c.users) > 0 || !inEveryNamespace(at) {
			records = append(records, s.finish(c))
		}
	}
	for _, w := range s.workloads {
		slices.SortStableFunc(w.record.Links, func(a, b snapshot.Link) int {
			return trueFirst(a.Status == snapshot.Degraded, b.Status == snapshot.Degraded)
		})
		w.record.Links = atMost(maxLinks, w.record.Links)
	}
	return records
}

func inEveryNamespace(at health.Subject) bool {
	return at.Kind == "ServiceAccount" && at.Name == "default" || at.Kind == "ConfigMap" && at.Name == "kube-root-ca.crt"
}

func (s *survey) finish(c *connection) snapshot.Connected {
	r := &c.record
	c.users = distinct(c.users)
	r.Place, r.UsedBy, r.Muted = s.place(c.meta, c.users), refs(c.users), cmp.Or(s.muted(c.meta), allMuted(c.users))
	r.Keys, r.Hosts, r.MissingKeys = atMost(maxKeys, r.Keys), atMost(maxHosts, r.Hosts), atMost(maxKeys, set(r.MissingKeys))
	absent := c.absent()
	for _, w := range c.users {
		if w.record.Namespace != r.Namespace {
			continue
		}
		link := snapshot.Link{Kind: r.Kind, Name: r.Name, Status: r.Status, Reason: r.Reason, MissingKeys: set(c.lacking[w])}
		if link.Missing = absent || len(link.MissingKeys) > 0; len(r.MissingKeys) > 0 && !link.Missing {
			link.Status, link.Reason = snapshot.Healthy, "" // it has all that this workload needs
		}
		w.record.Links = append(w.record.Links, link)
	}
	return *r
}

// add starts the record of an object that is there.
func (s *survey) add(meta *object.Meta, verdict snapshot.Verdict) *connection {
	c := &connection{meta: meta, record: snapshot.Connected{Kind: meta.Kind, Name: meta.Name, Verdict: verdict, Missing: new(false)}}
	s.connected[subjectOf(meta)] = c
	return c
}

// refer returns the record of an object that something names, making one if the object is absent.
func (s *survey) refer(at health.Subject) *connection {
	if c := s.connected[at]; c != nil {
		return c
	}
	c := s.add(&object.Meta{Kind: at.Kind, Namespace: at.Namespace, Name: at.Name}, snapshot.Verdict{Status: snapshot.Unknown, Reason: "NotRead"})
	if c.record.Missing = nil; s.wasRead(at.Kind, at.Namespace) {
		c.record.Missing = new(true)
		c.record.Verdict = snapshot.Verdict{Status: snapshot.Degraded, Reason: "NotFound", Message: at.Kind + " " + at.Name + " does not exist"}
	}
	return c
}

func (c *connection) absent() bool { return c.record.Missing != nil && *c.record.Missing }
