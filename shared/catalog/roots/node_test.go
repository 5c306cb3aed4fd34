package roots_test

import (
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func TestVersionSkewCountsMinorVersionsBehindTheServer(t *testing.T) {
	cluster := func(name, version string) *snapshot.Snapshot {
		return &snapshot.Snapshot{
			Source: snapshot.Source{Kind: snapshot.ClusterSource, Name: name}, About: snapshot.About{Version: version}, ObservedAt: time.Now(),
			Nodes: []snapshot.Node{{Name: "new", Version: "v1.31.0"}, {Name: "old", Version: "v1.28.15-eks-1a2b3c"}},
		}
	}
	f := catalogtest.New(t, cluster("eu", "v1.31.4+k3s1"), cluster("us", ""))
	const want = `[{"cluster":"eu","name":"old","max":3},{"cluster":"eu","name":"new","max":0},{"cluster":"us","name":"new","max":null}`
	if got := f.Ask(`{"from":"node","aggregate":{"op":"max","field":"version_skew","group_by":"cluster,name"}}`); !strings.Contains(got, want) {
		t.Error(got)
	}
}
