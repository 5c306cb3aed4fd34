package ingest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/ingest/history"
	"github.com/rollcall/rollcall/shared/model/diff"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func configured(digest, level string) snapshot.Workload {
	w := deployment("web", "web:1")
	w.Template.Containers[0].Env = []snapshot.Setting{{Name: "LOG", Value: level}, {Name: "URL", Digest: digest}, {Name: "KEY", Secret: true}}
	w.Config = []snapshot.Setting{{Name: "ConfigMap/web/app.ini", Digest: digest}}
	return w
}

func seededRollout(old, current snapshot.Workload, at time.Time) []snapshot.Change {
	model := current.Change(at, "", "", "", "")
	model.Seeded = true
	return diff.Changes(model, diff.Templates(old.Template, current.Template, true))
}

func TestChangesComeFromSuccessiveSnapshots(t *testing.T) {
	h := newHarness(t)
	delivered := func(revision int, workloads ...snapshot.Workload) snapshot.Snapshot {
		return snapshot.Snapshot{
			Workloads: workloads,
			GitOps: []snapshot.GitOps{{Kind: "Application", Name: "shop", Sources: []snapshot.GitOpsSource{{DeployedRevision: fmt.Sprint("sha", revision)}},
				Workloads: []snapshot.WorkloadRef{{Namespace: "shop", Kind: "Deployment", Name: "web"}}}},
			HelmReleases: []snapshot.HelmRelease{{Name: "crds", Revision: revision}},
		}
	}
	h.send(delivered(1, configured("d1", "info"), deployment("old", "old:1")))
	h.expectChanges()

	web := configured("d2", "debug")
	web.Replicas, web.Status, web.Rollout = new(3), snapshot.Degraded, &snapshot.Rollout{StartedAt: h.now().Add(10 * time.Second)}
	web.Template.Containers[0].Image, web.Template.Containers[0].Resources.MemoryLimit = "web:2", 64<<20
	web.Template.Containers[0].Env = web.Template.Containers[0].Env[:2]
	next := delivered(2, web, deployment("new", "new:1"))
	want := []string{
		"web image app web:1>web:2", "web replicas 2>3", "web resources app/memory_limit >64Mi", "web status Healthy>Degraded",
		"web config app/env/LOG info>debug", "web config app/env/URL (hidden)>(changed)", "web config app/env/KEY (hidden)>(unset)",
		"web config ConfigMap/web/app.ini (hidden)>(changed)", "web gitops_revision shop sha1>sha2", "crds helm_revision crds 1>2",
		"old deleted >", "new created >",
	}
	h.send(next)
	h.expectChanges(want...)
	if first := stored[snapshot.Change](h, snapshot.ChangeTable)[0]; !first.Time.Equal(web.Rollout.StartedAt) {
		t.Errorf("the first change is %+v, not at the rollout's start", first)
	}
	h.restart()
	h.send(next)
	h.expectChanges(want...)
}

func TestAGapInventsNoChange(t *testing.T) {
	web := configured("d1", "info")
	unjudged, unconfigured, orphans := web, web, web
	unjudged.Status, unconfigured.Config, orphans.Kind = snapshot.Unknown, nil, "ReplicaSet"
	for name, blind := range map[string]snapshot.Snapshot{
		"a kind":                     {About: snapshot.About{Gaps: []snapshot.Gap{{Kind: "Deployment"}}}, Workloads: []snapshot.Workload{orphans}},
		"a namespace":                {About: snapshot.About{Gaps: []snapshot.Gap{{Namespace: "shop"}}}},
		"other namespaces":           {About: snapshot.About{Gaps: []snapshot.Gap{{Except: []string{"data"}}}}},
		"pods":                       {About: snapshot.About{Gaps: []snapshot.Gap{{Kind: "Pod"}}}, Workloads: []snapshot.Workload{unjudged}},
		"config maps":                {About: snapshot.About{Gaps: []snapshot.Gap{{Kind: "ConfigMap"}}}, Workloads: []snapshot.Workload{unconfigured}},
		"a dump with no config maps": {About: snapshot.About{Static: true}, Workloads: []snapshot.Workload{unconfigured}},
		"a dump with no deployments": {About: snapshot.About{Static: true}},
		"another key":                {About: snapshot.About{DigestKeyID: "other"}, Workloads: []snapshot.Workload{configured("d2", "info")}},
		"no key":                     {Workloads: []snapshot.Workload{configured("", "info")}},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t)
			h.sendWorkloads(web)
			h.send(blind)
			h.sendWorkloads(web)
			h.expectChanges()
		})
	}
}

func TestAGapElsewhereHidesNoChange(t *testing.T) {
	h := newHarness(t)
	about := snapshot.About{Gaps: []snapshot.Gap{{Kind: "Secret"}, {Namespace: "data"}, {Except: []string{"shop"}}}}
	h.send(snapshot.Snapshot{About: about, Workloads: []snapshot.Workload{deployment("web", "web:1")}})
	h.send(snapshot.Snapshot{About: about})
	h.expectChanges("web deleted >")
}

func TestASeededChangeIsKeptOnceWheneverItArrives(t *testing.T) {
	for _, pushesAhead := range []int{-1, 0, 1} {
		h := newHarness(t)
		old, current := deployment("web", "web:1"), deployment("web", "web:2")
		seeded := seededRollout(old, current, start.Add(2*time.Minute+5*time.Second))
		for push := range 5 {
			snap := snapshot.Snapshot{Workloads: []snapshot.Workload{old}}
			if push >= 2 {
				snap.Workloads[0] = current
			}
			if push >= 2-pushesAhead {
				snap.Changes = seeded
			}
			h.send(snap)
		}
		h.restart()
		h.send(snapshot.Snapshot{Workloads: []snapshot.Workload{current}, Changes: seeded})
		h.expectChanges("web image app web:1>web:2")

		// Going back and forth again uses the same ReplicaSets, and so only shows in the snapshots.
		h.send(snapshot.Snapshot{Workloads: []snapshot.Workload{old}, Changes: seeded})
		h.send(snapshot.Snapshot{Workloads: []snapshot.Workload{current}, Changes: seeded})
		h.expectChanges("web image app web:1>web:2", "web image app web:2>web:1", "web image app web:1>web:2")
	}
}

func TestASeededChangeWhoseTimeIsOffOrMovesIsKeptOnce(t *testing.T) {
	h := newHarness(t)
	old, current := deployment("web", "web:1"), deployment("web", "web:2")
	h.sendWorkloads(old)
	// A rollback is dated by its oldest pod, and pods come and go.
	for _, at := range []time.Duration{-time.Hour, time.Minute, 2 * time.Minute} {
		h.send(snapshot.Snapshot{Workloads: []snapshot.Workload{current}, Changes: seededRollout(old, current, start.Add(at))})
		h.expectChanges("web image app web:1>web:2")
	}
}

func TestDumpsAreComparedOnlyForwardsAndNeverAgeByOurClock(t *testing.T) {
	h := newHarness(t)
	dump := func(day int, image string) bool {
		h.restart()
		receipt := h.send(snapshot.Snapshot{ObservedAt: start.AddDate(-1, 0, day), About: snapshot.About{Static: true}, Workloads: []snapshot.Workload{deployment("web", image)}})
		h.expectImage(image)
		return receipt.Older
	}
	if dump(2, "web:2") || !dump(1, "web:1") {
		t.Error("the receipts do not say which dump was the older")
	}
	h.expectChanges()
	h.wait(30 * 24 * time.Hour)
	dump(3, "web:3")
	dump(3, "web:4")
	h.expectChanges("web image app web:1>web:3", "web image app web:3>web:4")
}

func TestTheLastOfItsKindIsDeletedOnlyIfItsPodsWentToo(t *testing.T) {
	for want, gaps := range map[string][]snapshot.Gap{"db deleted >": nil, "": {{Kind: "Pod"}}} {
		h := newHarness(t)
		web, db := deployment("web", "web:1"), deployment("db", "db:1")
		db.Kind, db.PodCount = "StatefulSet", 1
		h.send(snapshot.Snapshot{ObservedAt: start, About: snapshot.About{Static: true}, Workloads: []snapshot.Workload{web, db}})
		h.send(snapshot.Snapshot{ObservedAt: start.Add(time.Hour), About: snapshot.About{Static: true, Gaps: gaps}, Workloads: []snapshot.Workload{web}})
		if want == "" {
			h.expectChanges()
		} else {
			h.expectChanges(want)
		}
	}
}

func TestChangesLastAsLongAsTheTenantSays(t *testing.T) {
	for setting, days := range map[tenant.Days]int{0: 7, 2: 2, 30: 30} {
		h := newHarness(t)
		if setting > 0 {
			_, err := tenant.Save(t.Context(), h.store, tenant.Tenant{ID: tenantID, Name: "acme", Settings: tenant.Settings{Retention: tenant.Retention{ChangeDays: setting}}})
			h.must(err)
		}
		h.sendWorkloads(deployment("web", "web:1"))
		h.sendWorkloads()
		h.wait(time.Duration(days)*24*time.Hour - time.Hour)
		h.sendWorkloads()
		h.expectChanges("web deleted >")
		h.wait(12 * time.Hour)
		h.sendWorkloads()
		h.expectChanges()
	}
}

func TestAFloodOfChangesCostsTheNoisyWorkloadAloneAndIsAdmitted(t *testing.T) {
	h := newHarness(t)
	web, noisy := deployment("web", "web:1"), deployment("noisy", "noisy:1")
	changes := []snapshot.Change{web.Change(start.Add(-24*time.Hour), snapshot.ImageField, "app", "web:0", "web:1")}
	for i := range history.MaxChanges {
		changes = append(changes, noisy.Change(start.Add(time.Duration(i-history.MaxChanges)*time.Second), snapshot.ImageField, "app", "", fmt.Sprint(i)))
	}
	h.send(snapshot.Snapshot{Changes: changes})
	cutAt := h.now()
	h.sendWorkloads()
	got := stored[snapshot.Change](h, snapshot.ChangeTable)
	if len(got) != history.MaxChanges || got[0].Name != "web" || got[1].To != "1" || !h.source().About.ChangesCut.Equal(cutAt) {
		t.Errorf("%d changes, starting with %+v, and cut at %s", len(got), got[:2], h.source().About.ChangesCut)
	}
}

func TestUpgradingOrDowngradingACollectorCreatesAndDeletesNothing(t *testing.T) {
	h := newHarness(t)
	older := func() {
		h.wait(time.Minute)
		if code := h.deliver(h.raw(0, "{}", "+node {\"name\":\"a\"}\n")); code != "" {
			t.Fatal(code)
		}
	}
	older()
	h.send(snapshot.Snapshot{Objects: []snapshot.Object{{Kind: "Service", Name: "new", Created: h.now()}, {Kind: "Service", Name: "undated"}}})
	older()
	h.expectChanges()
}

func TestManyChangedKeysAreCounted(t *testing.T) {
	h := newHarness(t)
	web := configured("d1", "info")
	h.sendWorkloads(web)
	want := []string{"web config 80 more >"}
	for i := range 100 {
		web.Config = append(web.Config, snapshot.Setting{Name: fmt.Sprintf("ConfigMap/web/%02d", i)})
		if i < 20 {
			want = append(want, fmt.Sprintf("web config ConfigMap/web/%02d (unset)>(hidden)", i))
		}
	}
	h.sendWorkloads(web)
	h.expectChanges(want...)
}
