package roots

import (
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
)

var resourceSummary = detail{
	engine.Option{Name: summaryDetail, Doc: "Each instance's status, images, restarts and resources."},
	func(t Target) (any, error) {
		instance := t.root.Project("cluster", "namespace", "workload", "environment", "team", "status", "reason", "status_since", "ready",
			"images", "restart_count", "last_oom_at", "cpu_request", "memory_request", "memory_limit", "no_network_policy", "stale")
		coverage := t.coverage()
		return fitted(engine.DefaultInstances, func(most int) any {
			reply := t.heading()
			instances := make([]query.Object, min(most, len(t.rows)))
			for i := range instances {
				instances[i] = instance.Object(t.Frame, t.rows[i], engine.DefaultInstances)
			}
			reply.Set("instances", instances)
			if omitted := len(t.rows) - len(instances); omitted > 0 {
				reply.Set("instances_omitted", omitted)
			}
			reply.Set("coverage", coverage)
			return reply
		})
	},
}

// heading opens a reply about a resource with its real name, whatever it was asked for by.
func (t Target) heading() query.Object {
	heading := t.root.Project("id", "name", "kind", "status", "instance_count").Object(t.Frame, t.rows[0], 1)
	if t.pod != nil {
		heading.Set("pod", t.pod)
	}
	return heading
}
