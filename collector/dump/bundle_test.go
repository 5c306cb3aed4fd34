package dump

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func tarred(t *testing.T, files map[string]string, links ...*tar.Header) string {
	t.Helper()
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(files)) {
		errs = append(errs, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(files[name]))}))
		_, err := w.Write([]byte(files[name]))
		errs = append(errs, err)
	}
	for _, link := range links {
		errs = append(errs, w.WriteHeader(link))
	}
	if err := errors.Join(append(errs, w.Close())...); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	if _, err := w.Write([]byte(text)); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	return out.String()
}

func hasGapForEveryKind(snap *snapshot.Snapshot) bool {
	return slices.ContainsFunc(snap.About.Gaps, func(gap snapshot.Gap) bool { return gap.Kind == "" && gap.Namespace == "" })
}

func TestAnArchiveGivesTheSameSnapshotAsItsFolder(t *testing.T) {
	files := map[string]string{
		"bundle/cluster-resources/deployments/default.json": `[{` + strings.Replace(fields, `"name":"web"`, `"name":"web","uid":"1"`, 1) + `}]`,
		"bundle/cluster-info/cluster_version.json":          `{"info":{"gitVersion":"v1.34.3"}}`,
		"bundle/cluster-resources/pods/logs/web.log":        "{",
		"bundle/._nodes.json":                               "\x00",
		"bundle/config.yaml":                                "database:\n  host: ***HIDDEN***\n",
	}
	want, _, err := Load(folder(t, files), collector.Options{})
	if err != nil || len(want.Workloads) != 1 || want.About.Version != "v1.34.3" || !hasGapForEveryKind(want) {
		t.Fatalf("%+v, %v", want, err)
	}
	outside := filepath.Join(folder(t, map[string]string{"other.json": strings.Replace(asJSON, "web", "other", 1)}), "other.json")
	archive := tarred(t, files, &tar.Header{Name: "../link.json", Typeflag: tar.TypeSymlink, Linkname: outside})
	for name, text := range map[string]string{"a.tar": archive, "a.tar.gz": gzipped(t, archive), "A.TGZ": gzipped(t, archive)} {
		got, err := load(t, name, text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestAnArchiveThatIsCutAnywhereIsRefused(t *testing.T) {
	archive := tarred(t, map[string]string{"a.json": asJSON, "b.log": "text", "c.yaml": asYAML})
	for name, whole := range map[string]string{"a.tar": archive, "a.tar.gz": gzipped(t, archive)} {
		for cut := 1; cut <= len(whole); cut++ {
			if name == "a.tar" && cut%128 != 0 || name != "a.tar" && cut > 8 && cut%16 != 0 {
				continue
			}
			if _, err := load(t, name, whole[:len(whole)-cut]); err == nil {
				t.Errorf("%s was read without its last %d bytes", name, cut)
			}
		}
	}
}

func TestDamageLeavesAbsenceUnprovenOnlyWhereItCouldHideSomething(t *testing.T) {
	const sound = `{kind: ConfigMapList, apiVersion: v1, items: []}
---
{kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: a, envFrom: [{configMapRef: {name: settings}}]}]}}}}`
	for name, c := range map[string]struct {
		text    string
		missing bool
	}{
		"host/config.yaml":       {"database:\n  host: ***HIDDEN***\n", true},
		"pods/shop.json":         {`{"kind":"PodList","items":[{`, true},
		"pods-errors.json":       {`["pods is forbidden"]`, true},
		"configmaps/shop.json":   {`{"kind":"ConfigMapList","items":[{`, false},
		"configmaps-errors.json": {`["configmaps is forbidden"]`, false},
		"services.yaml":          {"kind: Service\n  a: b\n", false},
		"empty.json":             {"", false},
		"more.yaml":              {"error: timeout", true},
		"all.json":               {`{"apiVersion":"v1","items":[{`, false},
	} {
		snap, _, err := Load(folder(t, map[string]string{"a.yaml": sound, name: c.text}), collector.Options{})
		if err != nil || !hasGapForEveryKind(snap) {
			t.Fatalf("%s: %+v, %v", name, snap, err)
		}
		missing := slices.ContainsFunc(snap.Connected, func(c snapshot.Connected) bool { return c.Missing != nil && *c.Missing })
		if missing != c.missing {
			t.Errorf("with a damaged %s, the ConfigMap is missing: %t", name, missing)
		}
	}
}

func TestADumpWithNothingSoundIsRefused(t *testing.T) {
	dir := folder(t, map[string]string{"version.json": `{"serverVersion":{"gitVersion":"v1.34.3"}}`, "objects.json": `{"items":[`})
	if _, _, err := Load(dir, collector.Options{}); err == nil || !strings.Contains(err.Error(), "objects.json") {
		t.Errorf("got %v", err)
	}
}

func TestKindsWithNoDescriptorAreRead(t *testing.T) {
	snap, err := load(t, "a.yaml", `
- {apiVersion: example.com/v1, kind: Widget, metadata: {name: a, namespace: shop}, status: {phase: Failed}}
- {apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, generation: 2}, status: {phase: Ready, observedGeneration: 1}}
- {apiVersion: kind.x-k8s.io/v1alpha4, kind: Cluster}
- {apiVersion: example.com/v1, kind: Zone, metadata: {name: b}}
- {apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: c}}
- {apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization, metadata: {name: d}}
- {apiVersion: example.com/v1, kind: Not a kind, metadata: {name: e}}`)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, o := range snap.Objects {
		got = append(got, o.Key()+" "+string(o.Status))
	}
	want := []string{"/Zone.example.com/b ", "default/Issuer.cert-manager.io/c Unknown", "shop/Widget.example.com/a Degraded", "shop/Widget.example.com/unnamed-1 Progressing"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAFailedRunIsSupersededByALaterSuccessOfItsSeries(t *testing.T) {
	var text string
	for _, run := range []string{"1 daily Failed", "2 daily Completed", "3 daily Failed", "1 weekly Failed"} {
		words := strings.Fields(run)
		text += fmt.Sprintf(`- {apiVersion: velero.io/v1, kind: Backup, status: {phase: %[3]s},
  metadata: {name: %[2]s-%[1]s, creationTimestamp: "2026-01-0%[1]sT00:00:00Z", labels: {velero.io/schedule-name: %[2]s}}}`+"\n", words[0], words[1], words[2])
	}
	snap, err := load(t, "a.yaml", text+`- {apiVersion: v1, kind: ServiceAccount, metadata: {name: clock, namespace: z, creationTimestamp: "2026-02-01T00:00:00Z"}}`)
	if err != nil {
		t.Fatal(err)
	}
	var got []snapshot.Status
	for _, o := range snap.Objects[:4] {
		got = append(got, o.Status)
	}
	if fmt.Sprint(got) != "[Suspended Healthy Degraded Degraded]" {
		t.Error(got)
	}
}
