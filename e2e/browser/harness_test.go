// Package browser drives the console in real Chromium, against the real binary and identity provider.
// Each test sets a scene, and a script in journeys/ plays the person.
package browser

import (
	"encoding/json"
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"text/template"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
)

var pictures = flag.String("pictures", "", "a folder to save screenshots in")

const allScopes = "operations:read,catalog:read,repositories:read,admin:read,admin:write,marks:write,proposals:write"

// scene is what a journey is told.
type scene struct {
	URL      string `json:"url"`
	Token    string `json:"token"`
	Chromium string `json:"chromium"`
	Pictures string `json:"pictures"`
	// Control is where the journey asks for one of Actions, by its name.
	Control string            `json:"control"`
	Actions map[string]func() `json:"-"`
}

// server is `rollcall serve`, with a data folder of its own.
type server struct {
	t       *testing.T
	address string
	home    string
	process *rig.Process
}

func newServer(t *testing.T) *server {
	return &server{t: t, address: rig.FreeAddress(t), home: t.TempDir()}
}

func (s *server) url() string { return "http://" + s.address }

func (s *server) command(args ...string) *exec.Cmd {
	cmd := exec.Command(rig.Binary(s.t, "cmd/rollcall"), args...)
	cmd.Env = rig.Env(s.t, "HOME="+s.home)
	return cmd
}

func (s *server) start(flags ...string) *server {
	s.process = rig.Start(s.t, s.command(append([]string{"serve", "--listen", s.address}, flags...)...))
	s.process.AwaitHTTP(s.t, s.url()+"/healthz")
	return s
}

func (s *server) signal(signal syscall.Signal) func() {
	return func() { _ = syscall.Kill(s.process.PID(), signal) } // The journey notices if nothing happens.
}

func (s *server) token(flags ...string) string {
	var minted struct{ Token string }
	must(s.t, json.Unmarshal([]byte(rig.Run(s.t, s.command(append([]string{"token", "create"}, flags...)...))), &minted))
	return minted.Token
}

// play runs a journey from beside node_modules, where its imports resolve.
func play(t *testing.T, journey string, s scene) {
	t.Helper()
	s.Chromium, s.Pictures = rig.Program(t, "chromium"), *pictures
	control := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { s.Actions[r.URL.Path[1:]]() }))
	defer control.Close()
	s.Control = control.URL
	dir, err := os.MkdirTemp(node.Dir(t), "journeys-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	must(t, os.CopyFS(dir, os.DirFS("journeys")))
	told, err := json.Marshal(s)
	must(t, err)
	cmd := exec.Command(rig.Program(t, "node"), "--experimental-strip-types", "--no-warnings", filepath.Join(dir, journey+".ts"), string(told))
	if steps := rig.Run(t, cmd); strings.HasSuffix(steps, "finished\n") {
		t.Log(steps)
	} else {
		t.Errorf("the journey stopped early:\n%s", steps)
	}
}

var began = time.Now()

// render fills in a dump's template from testdata.
func render(t *testing.T, name string, data any) string {
	ago := func(minutes int) string {
		return began.Add(-time.Duration(minutes) * time.Minute).UTC().Format(time.RFC3339)
	}
	parsed, err := template.New(name).Funcs(template.FuncMap{"ago": ago}).ParseFiles(filepath.Join("testdata", name))
	must(t, err)
	var text strings.Builder
	must(t, parsed.Execute(&text, data))
	return text.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
