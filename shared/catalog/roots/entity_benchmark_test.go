package roots_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// BenchmarkEntityHealth compares a fetch just after a push, which joins anew, with one that finds the join done.
func BenchmarkEntityHealth(b *testing.B) {
	const clusters, services = 100, 1000
	descriptors := "-- catalog-info.yaml --\n"
	var workloads []snapshot.Workload
	for i := range services {
		w := exemplary()
		w.Name, w.Service = fmt.Sprint("s", i), fmt.Sprint("s", i)
		w.Labels["app"] = w.Name
		workloads = append(workloads, w)
		descriptors += fmt.Sprintf("---\napiVersion: backstage.io/v1alpha1\nkind: Component\nmetadata: {name: s%d}\nspec: {owner: t%d, dependsOn: [s%d]}\n", i, i%50, i/2)
	}
	f := catalogtest.New(b, describedIn(b, "shop", descriptors))
	for i := range clusters {
		f.Push(clusterRunning(fmt.Sprint("c", i), "prod", workloads...))
	}
	fetch := func(b *testing.B, id string) {
		b.Helper()
		if reply := f.Get("entity", id, "health"); !strings.Contains(reply, `"owner"`) {
			b.Fatal(reply)
		}
	}
	fetch(b, "s700")
	for name, id := range map[string]string{"warm": "s700", "warm with 998 dependents": "s1"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				fetch(b, id)
			}
		})
	}
	b.Run("after a push", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			f.Push(clusterRunning("moving", "dev", running("shop/web", fmt.Sprint("Reason", i))))
			fetch(b, "s700")
		}
	})
}
