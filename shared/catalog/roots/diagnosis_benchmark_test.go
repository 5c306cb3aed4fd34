package roots_test

import (
	"fmt"
	"testing"

	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// BenchmarkDiagnosis sets 1,000 workloads a cluster against 100, each just after a push, when no join is left in the cache.
func BenchmarkDiagnosis(b *testing.B) {
	const clusters = 100
	for _, size := range []int{100, 1000} {
		f := catalogtest.New(b)
		for c := range clusters {
			workloads := make([]snapshot.Workload, size)
			for i := range workloads {
				w := webWith("shop", fmt.Sprint("r.example.com/s", i, ":1"), snapshot.Setting{Name: "REGION", Digest: fmt.Sprint(c)})
				if w.Name, w.Service = fmt.Sprint("s", i), fmt.Sprint("s", i); i%100 == c {
					w.Status, w.Reason = snapshot.Degraded, "Error"
				}
				workloads[i] = w
			}
			s := clusterRunning(fmt.Sprint("c", c), "prod", workloads...)
			s.About.DigestKeyID = "k"
			f.Push(s)
		}
		pushes := 0
		for name, call := range map[string]func() string{
			"health":  func() string { return f.Get("resource", "s7", "health") },
			"problem": func() string { return f.Ask(`{"from":"problem"}`) },
			"drift": func() string {
				return f.Ask(`{"from":"resource","where":{"image_drift":false,"config_drift":true},"limit":1}`)
			},
			"image": func() string { return f.Ask(`{"from":"image"}`) },
		} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				decoded[any](b, call())
				for b.Loop() {
					b.StopTimer()
					pushes++
					f.Push(clusterRunning("moving", "dev", running("shop/web", fmt.Sprint("Reason", pushes))))
					b.StartTimer()
					call()
				}
			})
		}
	}
}
