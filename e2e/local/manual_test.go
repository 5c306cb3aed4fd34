package local

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
)

// example is a command of the manual, and the output that is shown under it. An ellipsis stands for any text.
type example struct{ command, output string }

var codeBlock = regexp.MustCompile("(?s)```(sh|console)\n(.*?)```")

func examplesIn(t *testing.T, page string) (examples []example) {
	text, err := os.ReadFile(filepath.Join(rig.Root(t), page))
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range codeBlock.FindAllStringSubmatch(string(text), -1) {
		for line := range strings.Lines(block[2]) {
			if command, prompted := strings.CutPrefix(line, "$ "); prompted || block[1] == "sh" {
				command, _, _ = strings.Cut(command, "#")
				examples = append(examples, example{command: strings.TrimSpace(command)})
			} else {
				examples[len(examples)-1].output += line
			}
		}
	}
	return examples
}

func TestTheFirstCommandsOfTheManualWork(t *testing.T) {
	cluster, bin := kube.Start(t, "mine")[0], t.TempDir()
	cluster.Create(t, "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}\n---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: shop}}\n---"+giftCards)
	goSettings := strings.Split(strings.TrimSpace(rig.Run(t, &exec.Cmd{
		Path: rig.Program(t, "go"), Args: []string{"go", "env", "GOCACHE", "GOMODCACHE", "GOFLAGS", "CGO_ENABLED"}, Env: os.Environ(),
	})), "\n")
	ci, err := os.ReadFile(filepath.Join(rig.Root(t), ".ci", "run"))
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range append(examplesIn(t, "README.md"), examplesIn(t, "docs/getting-started.md")...) {
		if strings.Contains(string(ci), "step tests "+e.command+"\n") {
			continue // it is what runs this test
		}
		address := rig.FreeAddress(t)
		cmd := exec.Command("sh", "-c", `PATH=$GOBIN:$PATH; exec `+e.command)
		cmd.Dir, cmd.Env = rig.Root(t), rig.Env(t,
			"GOBIN="+bin, "GOCACHE="+goSettings[0], "GOMODCACHE="+goSettings[1], "GOFLAGS="+goSettings[2], "CGO_ENABLED="+goSettings[3],
			"KUBECONFIG="+kube.Kubeconfig(t, cluster), "ROLLCALL_OUTPUT=table", "ROLLCALL_LISTEN="+address)
		if strings.Contains(e.command, " serve ") {
			server := rig.Start(t, cmd)
			server.AwaitHTTP(t, "http://"+address+"/healthz")
			server.Stop()
			continue
		}
		printed := strings.Join(strings.Fields(rig.Run(t, cmd)), " ")
		for part := range strings.SplitSeq(e.output, "…") {
			_, rest, found := strings.Cut(printed, strings.Join(strings.Fields(part), " "))
			if !found {
				t.Errorf("%s does not print %q in %s", e.command, part, printed)
				break
			}
			printed = rest
		}
	}
}
