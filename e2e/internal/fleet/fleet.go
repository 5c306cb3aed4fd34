// Package fleet makes a seeded four-cluster fleet with planted faults, planted secrets and known
// answers, as dumps or loaded into real API servers. The generator is Python, and shares no code
// with the product that it checks.
package fleet

import (
	"context"
	"embed"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
)

// The fleet's clusters.
const (
	EU      = "prod-eu-1"
	US      = "prod-us-1"
	Staging = "staging"
	Dev     = "dev"
)

//go:embed generator/*.py
var generator embed.FS

// Options shapes a fleet. The zero value gives four clusters and 100 services, as of now.
type Options struct {
	Seed int
	// Services is at least 60.
	Services int
	// Clusters limits which ones are made. Truth still speaks of all four.
	Clusters []string
	Now      time.Time
}

// Fleet is a generated fleet.
type Fleet struct {
	// Dir holds <cluster>.json for each cluster, and truth.json.
	Dir      string
	Clusters []string
	Truth    Truth
}

// Generate writes a fleet's dumps into a temporary folder.
func Generate(t testing.TB, options Options) *Fleet {
	t.Helper()
	source := t.TempDir()
	if err := os.CopyFS(source, generator); err != nil {
		t.Fatal(err)
	}
	f := &Fleet{Dir: t.TempDir(), Clusters: options.Clusters}
	if len(f.Clusters) == 0 {
		f.Clusters = []string{EU, US, Staging, Dev}
	}
	args := []string{filepath.Join(source, "generator"), f.Dir, "--seed", strconv.Itoa(options.Seed)}
	for _, cluster := range f.Clusters {
		args = append(args, "--cluster", cluster)
	}
	if options.Services != 0 {
		args = append(args, "--services", strconv.Itoa(options.Services))
	}
	if !options.Now.IsZero() {
		args = append(args, "--now", strconv.FormatInt(options.Now.Unix(), 10))
	}
	if output, err := exec.CommandContext(t.Context(), rig.Program(t, "python3"), args...).CombinedOutput(); err != nil {
		t.Fatalf("generating the fleet: %v\n%s", err, output)
	}
	if err := readJSON(filepath.Join(f.Dir, "truth.json"), &f.Truth); err != nil {
		t.Fatal(err)
	}
	return f
}

// Dump is the path of a cluster's dump.
func (f *Fleet) Dump(cluster string) string { return filepath.Join(f.Dir, cluster+".json") }

// DumpFlags names the dumps and their environments as sources of the rollcall command.
func (f *Fleet) DumpFlags() []string {
	flags := f.EnvironmentFlags()
	for _, cluster := range f.Clusters {
		flags = append(flags, "--dump", cluster+"="+f.Dump(cluster))
	}
	return flags
}

// EnvironmentFlags gives the rollcall command each cluster's environment.
func (f *Fleet) EnvironmentFlags() []string {
	var flags []string
	for _, cluster := range f.Clusters {
		flags = append(flags, "--environment", cluster+"="+f.Truth.Environments[cluster])
	}
	return flags
}

// Live starts an API server for each of Clusters, in that order, and loads its objects.
func (f *Fleet) Live(t testing.TB) []*kube.Cluster {
	t.Helper()
	clusters := kube.Start(t, f.Clusters...)
	group, ctx := errgroup.WithContext(t.Context())
	for _, cluster := range clusters {
		group.Go(func() error { return f.load(ctx, cluster) })
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	return clusters
}

func (f *Fleet) load(ctx context.Context, cluster *kube.Cluster) error {
	var dump unstructured.UnstructuredList
	if err := readJSON(f.Dump(cluster.Name), &dump); err != nil {
		return err
	}
	return cluster.Load(ctx, dump.Items)
}

func readJSON(file string, into any) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, into)
}
