package roots_test

import (
	"testing"

	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func TestAnImageThatWasNotScannedIsNotClean(t *testing.T) {
	const old, current = "host:5000/web:1", "host:5000/web:2"
	scanned := clusterRunning("eu", "prod", webWith("x", old), webWith("y", current))
	scanned.Scans = []snapshot.Scan{{Place: scanned.Workloads[0].Place, Image: old, Critical: 2}, {Place: scanned.Workloads[1].Place, Image: current}}
	f := catalogtest.New(t, scanned, clusterRunning("us", "prod", webWith("y", current)))

	replyHas(t, f.Ask(`{"from":"image","where":{"critical":{"gt":0}}}`), `"total":1`, `"status":"Vulnerable","critical":2`, `"code":"unknown_left_out","field":"critical","count":1`)
	replyHas(t, f.Ask(`{"from":"image","where":{"critical":0}}`), `"cluster":"eu"`, `!"cluster":"us"`)
	replyHas(t, f.Get("image", "web:2", ""), `"name":"host:5000/web","tag":"2","status":"NotScanned","instance_count":2`, `"status":"Clean","critical":0`)
	replyHas(t, f.Get("image", "web", ""), "ambiguous_id", old, current)
	replyHas(t, f.Get("image", "eb", ""), "not_found")
}

func TestAnInjectedSidecarIsAnImageThatRunsAndNoDrift(t *testing.T) {
	meshed := webWith("x", "web:1")
	meshed.OtherImages, meshed.Template.Resources.CPURequest = []string{"envoy:1"}, 900
	f := catalogtest.New(t, clusterRunning("eu", "prod", meshed), clusterRunning("us", "prod", webWith("x", "web:1")))
	replyHas(t, f.Ask(`{"from":"image","filter":"name=envoy"}`), `"id":"envoy:1","instance_count":1`, `"cluster":"eu"`)
	replyHas(t, f.Ask(`{"from":"resource","filter":"image_drift=false,config_drift=false"}`), `"cluster":"eu"`, `"cluster":"us"`)
}
