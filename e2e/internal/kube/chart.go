package kube

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rollcall/rollcall/e2e/internal/rig"
)

// Where InstallChart puts the collector. ChartName is also the name of its ServiceAccount and Deployment.
const (
	ChartNamespace = "rollcall"
	ChartName      = "rollcall-collector"
)

// ChartDir is the collector's chart.
func ChartDir(t testing.TB) string {
	t.Helper()
	return filepath.Join(rig.Root(t), "infra", "chart")
}

// InstallChart installs or upgrades the collector's chart with Helm, with the required values and
// any more given as "key=value". No pod runs: it returns a kubeconfig of the chart's ServiceAccount.
func (c *Cluster) InstallChart(t testing.TB, values ...string) (kubeconfig string) {
	t.Helper()
	args := []string{
		"upgrade", "--install", ChartName, ChartDir(t), "--kubeconfig", Kubeconfig(t, c), "--namespace", ChartNamespace, "--create-namespace",
		"--set", "cluster=" + c.Name + ",environment=prod,server=https://rollcall.example.com,token.existingSecret=rollcall-token",
	}
	for _, value := range values {
		args = append(args, "--set", value)
	}
	rig.Run(t, exec.Command(rig.Program(t, "helm"), args...))
	return c.ServiceAccountKubeconfig(t, ChartNamespace, ChartName)
}
