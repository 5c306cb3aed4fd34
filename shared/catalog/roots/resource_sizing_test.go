package roots_test

import (
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/model/usage"
)

const mebibyte = 1 << 20

// measured is a cluster whose workloads ask for 500m and 512Mi, and use the CPU given with 300Mi, or once a peak.
func measured(cpu map[string]int64, peak int64) *snapshot.Snapshot {
	s, sampler := clusterRunning("eu", "prod"), usage.NewSampler()
	for name, millicores := range cpu {
		w := running("shop/"+name, "")
		w.Template.Containers = []snapshot.Container{{Name: "app", Resources: snapshot.Resources{CPURequest: 500, MemoryRequest: 512 * mebibyte}}}
		w.ScalesOnCPU = new(name == "scaled")
		s.Workloads = append(s.Workloads, w)
		ref := snapshot.WorkloadRef{Namespace: w.Namespace, Kind: w.Kind, Name: name, Service: name}
		for minutes := 120; minutes >= 0; minutes-- {
			memory := int64(300 * mebibyte)
			if minutes == 60 {
				memory = max(memory, peak)
			}
			sampler.Observe(catalogtest.Start.Add(-time.Duration(minutes)*time.Minute), w.Place, ref, "app", millicores, memory)
		}
	}
	s.About.Metrics, s.Usage = true, sampler.Flush(catalogtest.Start)
	return s
}

func TestMemoryIsSizedByItsPeak(t *testing.T) {
	f := catalogtest.New(t, measured(map[string]int64{"web": 400}, 800*mebibyte))
	got := decoded[struct {
		Sizing struct {
			Verdict, Window string
			Mem             struct{ P95, Peak, Suggested int64 }
		} `json:"right_sizing"`
	}](t, f.Get("resource", "web", "health")).Sizing
	if got.Verdict != "under_provisioned" || got.Window != "2h" || got.Mem.P95 > 315*mebibyte || got.Mem.Peak != 800*mebibyte || got.Mem.Suggested != 960*mebibyte {
		t.Errorf("%+v", got)
	}
}

func TestUsageSortsAndAnAutoscalerKeepsItsRequest(t *testing.T) {
	s := measured(map[string]int64{"idle": 50, "scaled": 60, "busy": 400}, 0)
	f := catalogtest.New(t, s)
	replyHas(t, f.Ask(`{"from":"resource","order_by":"cpu_usage desc","limit":1}`), `"name":"busy"`, `"cpu_usage":"400m"`, "!no_metrics")
	replyHas(t, f.Ask(`{"from":"resource","select":["memory_usage"]}`), `"memory_usage":"300Mi"`)
	replyHas(t, f.Ask(`{"from":"resource","where":{"right_sizing":"over_provisioned"}}`), `"total":1`, `"name":"idle"`)
	replyHas(t, f.Get("resource", "idle", "health"), `"suggested":60`)
	replyHas(t, f.Get("resource", "scaled", "health"), `"verdict":"right_sized"`, "an autoscaler scales on CPU", "!suggested")

	s.About.Metrics, s.Usage = false, nil
	f.Push(s)
	replyHas(t, f.Ask(`{"from":"resource","where":{"cpu_usage":{"gt":"1m"}}}`), `"total":0`, `"code":"no_metrics","count":1,"clusters":["eu"]`)
	replyHas(t, f.Ask(`{"from":"resource"}`), "!no_metrics")
	replyHas(t, catalogtest.New(t, s).Get("resource", "idle", "health"), `"verdict":"insufficient_data","note":"no metrics API in this cluster"`, `"p95":null`)
}
