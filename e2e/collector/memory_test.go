package collector_test

import (
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcall/rollcall/e2e/internal/figures"
	"github.com/rollcall/rollcall/e2e/internal/fleet"
	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
)

// BenchmarkPeakMemory loads 1,000 live workloads once for both measures, since that takes minutes. scripts/bench runs it.
func BenchmarkPeakMemory(b *testing.B) {
	f := fleet.Generate(b, fleet.Options{Seed: 1, Services: 1000, Clusters: []string{fleet.EU}})
	c := f.Live(b)[0]
	b.Run("Workloads", func(b *testing.B) { measureWorkloads(b, f, c) })
	b.Run("WithCustomResources", func(b *testing.B) { measureWithCustomResources(b, c) })
}

// measureWorkloads runs the collector and plain informers side by side, through their first read and a minute of changes.
func measureWorkloads(b *testing.B, f *fleet.Fleet, c *kube.Cluster) {
	kubeconfig := c.InstallChart(b)
	baselineBinary := rig.Binary(b, "e2e/internal/informers")
	e := startEndpoint(b, fleet.EU)
	e.collectorEnv = installedEnv(b, c)

	for b.Loop() {
		ours, _ := e.startCollector(b, kubeconfig)
		baseline := rig.Start(b, exec.Command(baselineBinary, kubeconfig))
		baseline.Await(b, func() error {
			if !strings.Contains(baseline.Output(), "synced") {
				return errors.New("the informers have not synced")
			}
			return nil
		})
		began, used := time.Now(), figures.ProcessorTime(b, ours.PID())
		for second := range 65 {
			c.Patch(b, kube.Path("apps/v1", "Deployment", "shop", "checkout"), fmt.Sprintf(`{"metadata":{"labels":{"round":"r%d"}}}`, second))
			time.Sleep(time.Second)
		}
		peak, baselinePeak := figures.PeakBytes(b, ours.PID()), figures.PeakBytes(b, baseline.PID())
		ratio := figures.Ratio(peak, baselinePeak)
		figures.Report(b, figures.Row{
			Measure:  fmt.Sprintf("Collector's peak memory, %d live workloads", f.Truth.Workloads[fleet.EU]),
			Rollcall: fmt.Sprintf("%s (%.2f×)", figures.Bytes(peak), ratio), Baseline: figures.Bytes(baselinePeak) + ", plain informers",
			Target: "< 100 MB", Met: peak < 100e6,
		})
		share := figures.Ratio(figures.ProcessorTime(b, ours.PID())-used, time.Since(began))
		figures.Report(b, figures.Row{Measure: "Its processor time in that minute", Rollcall: fmt.Sprintf("%.0f millicores", 1000*share)})
		ours.Stop()
		baseline.Stop()
	}
}

// measureWithCustomResources adds 200 kinds of 100 objects each, and reads them all.
func measureWithCustomResources(b *testing.B, c *kube.Cluster) {
	const kinds, each = 200, 100
	group := func(kind int) string { return fmt.Sprintf("team%d.example.com", kind/10) }
	for kind := range kinds {
		c.Create(b, definition(group(kind), fmt.Sprint("Widget", kind)))
	}
	var objects []unstructured.Unstructured
	for i := range kinds * each {
		var object unstructured.Unstructured
		decode(b, widget(group(i%kinds), fmt.Sprint("Widget", i%kinds), "shop", fmt.Sprint("widget-", i), i%50 != 0), &object)
		objects = append(objects, object)
	}
	if err := c.Load(b.Context(), objects); err != nil {
		b.Fatal(err)
	}
	kubeconfig := c.InstallChart(b, "customResources=all")
	e := startEndpoint(b, fleet.EU)
	e.collectorEnv = installedEnv(b, c)

	for b.Loop() {
		ours, _ := e.startCollector(b, kubeconfig, "--interval", "10s")
		e.await(b, `{"from":"object","where":{"judged_by":"conditions","namespace":"shop"},"aggregate":{"op":"count"}}`, fmt.Sprintf(`"count":%d`, kinds*each))
		for second := range 35 {
			c.Patch(b, kube.Path(group(0)+"/v1", "Widget0", "shop", "widget-0"), fmt.Sprintf(`{"spec":{"size":%d}}`, second))
			time.Sleep(time.Second)
		}
		peak := figures.PeakBytes(b, ours.PID())
		figures.Report(b, figures.Row{
			Measure:  "Collector's peak memory, with 200 CRDs and 20,000 custom objects as well",
			Rollcall: figures.Bytes(peak), Target: "< 150 MB", Met: peak < 150e6,
		})
		ours.Stop()
	}
}

// installedEnv is the environment that a kubelet would give the chart's pod, which sets up the garbage collector.
func installedEnv(b *testing.B, c *kube.Cluster) (env []string) {
	b.Helper()
	status, body, err := c.Request(b.Context(), c.AdminToken, http.MethodGet, kube.Path("apps/v1", "Deployment", kube.ChartNamespace, kube.ChartName), nil)
	if err != nil || status != http.StatusOK {
		b.Fatalf("reading the chart's Deployment: %d, %v", status, err)
	}
	var deployment appsv1.Deployment
	decode(b, body, &deployment)
	container := deployment.Spec.Template.Spec.Containers[0]
	for _, variable := range container.Env {
		if from := variable.ValueFrom; from != nil && from.ResourceFieldRef != nil && from.ResourceFieldRef.Resource == "limits.memory" {
			variable.Value = fmt.Sprint(container.Resources.Limits.Memory().Value())
		}
		env = append(env, variable.Name+"="+variable.Value)
	}
	return env
}
