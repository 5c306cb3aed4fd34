package collector_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/cli/client"
	"github.com/rollcall/rollcall/e2e/internal/rig"
)

// endpoint is `rollcall serve` over a store, with a token for one cluster's collector.
type endpoint struct {
	cluster, data, address, tokenFile string
	reader                            *client.Client
	process                           *rig.Process
	// collectorEnv is added to the environment of its collectors.
	collectorEnv []string
}

func startEndpoint(t testing.TB, cluster string) *endpoint {
	t.Helper()
	e := &endpoint{cluster: cluster, data: t.TempDir(), address: rig.FreeAddress(t), tokenFile: filepath.Join(t.TempDir(), "token")}
	if err := os.WriteFile(e.tokenFile, []byte(e.createToken(t, "--scope", "ingest:write", "--cluster", cluster)), 0o600); err != nil {
		t.Fatal(err)
	}
	e.reader = client.New("http://"+e.address, client.Token(e.createToken(t)))
	e.start(t)
	return e
}

func (e *endpoint) createToken(t testing.TB, flags ...string) string {
	t.Helper()
	var created struct{ Token string }
	args := append([]string{"token", "create", "--data", e.data}, flags...)
	decode(t, []byte(rig.Run(t, exec.Command(rig.Binary(t, "cmd/rollcall"), args...))), &created)
	return created.Token
}

func (e *endpoint) start(t testing.TB) {
	t.Helper()
	e.process = rig.Start(t, exec.Command(rig.Binary(t, "cmd/rollcall"), "serve", "--data", e.data, "--listen", e.address))
	e.process.AwaitHTTP(t, "http://"+e.address+"/healthz")
}

// startCollector waits until the first snapshot is stored, and returns where the probes are served.
func (e *endpoint) startCollector(t testing.TB, kubeconfig string, flags ...string) (process *rig.Process, probes string) {
	t.Helper()
	address := rig.FreeAddress(t)
	cmd := exec.Command(rig.Binary(t, "cmd/rollcall-collector"), append([]string{
		"--cluster", e.cluster, "--environment", "prod", "--server", "http://" + e.address,
		"--token-file", e.tokenFile, "--kubeconfig", kubeconfig, "--listen", address,
	}, flags...)...)
	cmd.Env = rig.Env(t, e.collectorEnv...)
	process = rig.Start(t, cmd)
	process.AwaitHTTP(t, "http://"+address+"/readyz")
	return process, "http://" + address
}

// await asks until the answer holds everything wanted.
func (e *endpoint) await(t testing.TB, query string, wanted ...string) {
	t.Helper()
	rig.Eventually(t, patience, func() error {
		answer, err := e.reader.Query(t.Context(), json.RawMessage(query))
		for _, want := range wanted {
			if err == nil && !strings.Contains(string(answer), want) {
				err = fmt.Errorf("%s: no %s in %s", query, want, answer)
			}
		}
		return err
	})
}
