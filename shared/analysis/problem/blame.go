package problem

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/reasons"
)

const (
	// revisionWindow is how soon after a sync failures must begin. One repository's revision is
	// often the whole fleet's, so that sharing it proves nothing by itself.
	revisionWindow = 30 * time.Minute
	// syncTakes allows for an application being dated when its sync ends.
	syncTakes = 5 * time.Minute
)

var commit = regexp.MustCompile(`[0-9a-f]{40}`)

// blameFailures gives each failing instance one cause: an evident one, else one that it shares with
// other workloads, else itself.
func (f *finder) blameFailures() {
	var open []*Instance
	for i := range f.Instances {
		if f.Instances[i].Failing {
			f.Instances[i].ReadMessage()
			open = append(open, &f.Instances[i])
		}
	}
	open = slices.DeleteFunc(f.blameShared(open, sameRegistry, severalImages), func(instance *Instance) bool {
		c, evident := f.evidentCause(instance)
		if evident {
			f.blame(c, instance)
		}
		return evident
	})
	open = f.blameShared(open, sameEndpoint, nil)
	open = f.blameShared(open, sameNode, nil)
	open = f.blameShared(open, sameImage, f.mostlyFailing)
	open = f.blameShared(open, sameRevision, nil)
	open = f.blameShared(open, sameShortage, nil)
	for _, instance := range open {
		f.blame(cause{sort: Workload, subject: instance.ID, class: reasons.Of(instance.Reason).Class}, instance)
	}
}

func (f *finder) evidentCause(i *Instance) (cause, bool) {
	reason := reasons.Of(i.Reason)
	for _, link := range i.Links {
		o := f.objects[Sighting{Place: i.Place, Cluster: i.Cluster, Kind: link.Kind, Name: link.Name}.at()]
		if o != nil && reason.ExplainedBy(reasons.CauseOfKind(link.Kind)) {
			return o.cause(), true
		}
	}
	if reason.ExplainedBy(reasons.Registry) && i.Image != "" {
		return cause{sort: Image, subject: i.Image, class: reason.Class}, true
	}
	if !reason.ExplainedBy(reasons.BrokenNode) {
		return cause{}, false
	}
	var down []*Broken
	for _, name := range i.Nodes {
		if node := f.objects[Sighting{Cluster: i.Cluster, Kind: "Node", Name: name}.at()]; node != nil {
			down = append(down, node)
		}
	}
	if len(down) == 0 || len(down) < len(i.Nodes) {
		return cause{}, false
	}
	for _, node := range down[1:] {
		f.add(node.cause(), i.affected(Failing))
	}
	return down[0].cause(), true
}

// blameShared groups the instances that suspect one cause, if they are of several workloads, and returns the rest.
func (f *finder) blameShared(open []*Instance, suspect func(*Instance) (cause, bool), confirm func(map[cause][]*Instance)) []*Instance {
	suspects := map[cause][]*Instance{}
	for _, instance := range open {
		if c, suspected := suspect(instance); suspected && !instance.Muted {
			suspects[c] = append(suspects[c], instance)
		}
	}
	maps.DeleteFunc(suspects, func(_ cause, sharing []*Instance) bool {
		return !slices.ContainsFunc(sharing, func(other *Instance) bool { return other.ID != sharing[0].ID })
	})
	if confirm != nil && len(suspects) > 0 {
		confirm(suspects)
	}
	blamed := map[*Instance]bool{}
	for c, sharing := range suspects {
		for _, instance := range sharing {
			blamed[instance] = true
			f.blame(c, instance)
		}
	}
	return slices.DeleteFunc(open, func(instance *Instance) bool { return blamed[instance] })
}

func sameNode(i *Instance) (cause, bool) {
	if len(i.Nodes) != 1 || !reasons.Of(i.Reason).ExplainedBy(reasons.SharedNode) {
		return cause{}, false
	}
	return cause{sort: Node, where: i.Cluster, subject: "node/" + i.Nodes[0]}, true
}

func sameImage(i *Instance) (cause, bool) {
	return cause{sort: Image, subject: i.Image, class: reasons.Of(i.Reason).Class}, i.Image != "" && reasons.Of(i.Reason).ExplainedBy(reasons.Image)
}

// mostlyFailing clears an image that most of its users run well, such as a common base.
func (f *finder) mostlyFailing(suspects map[cause][]*Instance) {
	var images []string
	for c := range suspects {
		images = append(images, c.subject)
	}
	running := f.Runs(images)
	maps.DeleteFunc(suspects, func(c cause, failing []*Instance) bool { return 2*len(failing) <= running[c.subject] })
}

func sameRevision(i *Instance) (cause, bool) {
	delay := i.Since.Sub(i.DeployedAt)
	soonAfter := !i.DeployedAt.IsZero() && delay >= -syncTakes && delay <= revisionWindow
	if i.Revision == "" || !soonAfter {
		return cause{}, false
	}
	c := cause{sort: Revision, where: i.Application, subject: "revision/" + i.Revision, class: reasons.Of(i.Reason).Class}
	// A commit is one change wherever it lands, but any two charts may have a version 1.0.0.
	if commit.MatchString(i.Revision) {
		c.where = ""
	}
	return c, true
}

func sameShortage(i *Instance) (cause, bool) {
	short := strings.Contains(i.Message, "Insufficient ") || strings.Contains(i.Message, "Too many pods")
	return cause{sort: Capacity, subject: "cluster/" + i.Cluster}, reasons.Of(i.Reason).ExplainedBy(reasons.Capacity) && short
}
