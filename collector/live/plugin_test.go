//go:build unix

package live

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"
)

func pluginScript(t *testing.T, body string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "get-token")
	write(t, file, "#!/bin/sh\n"+body+"\n")
	return file
}

func (s *scriptedServer) loginWithPlugin(t *testing.T, script string) {
	t.Helper()
	s.login(t, `{exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: IfAvailable, provideClusterInfo: true,
  command: "`+script+`", args: [go], env: [{name: REST, value: od}]}}`)
}

func TestPluginRunsOnceWithItsRequestAndNoInput(t *testing.T) {
	s := newScriptedServer(t)
	script := pluginScript(t, `echo "$KUBERNETES_EXEC_INFO stdin=[$(cat)]" >>"$0.log"; echo '{"status":{"token":"'$1$REST'"}}'`)
	s.loginWithPlugin(t, script)
	if _, err := Once(t.Context(), s.options()); err != nil {
		t.Fatal(err)
	}
	log, _ := os.ReadFile(script + ".log")
	for _, want := range []string{"\n", `"interactive":false`, `"server":"` + s.URL, `"kind":"ExecCredential"`, "stdin=[]"} {
		if strings.Count(string(log), want) != 1 {
			t.Errorf("want %q once in %s", want, log)
		}
	}
}

func TestExpiredPluginTokenIsRenewed(t *testing.T) {
	s := newScriptedServer(t)
	s.loginWithPlugin(t, pluginScript(t, `
if [ -e "$0.ran" ]; then echo '{"status":{"token":"good-2"}}'
else touch "$0.ran"; echo '{"status":{"token":"good-1","expirationTimestamp":"2001-01-01T00:00:00Z"}}'; fi`))
	s.on(deployments, func(w http.ResponseWriter, r *http.Request) {
		items(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))(w, r)
	})
	if snap, err := Once(t.Context(), s.options()); err != nil || summary(snap) != "good-2" {
		t.Errorf("got %q, %v", summary(snap), err)
	}
}

func TestPluginFailuresAreNamed(t *testing.T) {
	for body, want := range map[string]string{
		`printf 'SSO session\n  has expired' >&2; exit 3`: "login failed: get-token ended with status 3: SSO session has expired",
		`echo raw-secret`:      "login failed: get-token printed no ExecCredential with a token or a certificate",
		`echo '{"status":{}}'`: "login failed: get-token printed no ExecCredential with a token or a certificate",
	} {
		s := newScriptedServer(t)
		s.loginWithPlugin(t, pluginScript(t, body))
		if _, err := Once(t.Context(), s.options()); err == nil || err.Error() != want {
			t.Errorf("%s: got %v", body, err)
		}
	}
	for want, config := range map[string]*api.ExecConfig{
		"it may be waiting for a person": {Command: pluginScript(t, "exec sleep 600")},
		"Install it first.":              {Command: filepath.Join(t.TempDir(), "absent"), InstallHint: "Install it first."},
	} {
		err := usePlugin(t.Context(), &rest.Config{ExecProvider: config}, 200*time.Millisecond)
		if err == nil || !strings.HasSuffix(diagnose(err).cause, want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
