package login

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/access/gate"
)

// The flow itself is tested against a real provider, in e2e/signin.

func TestDiscoverTrustsOnlyADocumentAboutThisEndpoint(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path := strings.TrimPrefix(r.URL.Path, gate.MetadataPath); path == "/t/acme/mcp" || path == "/t/other/mcp" {
			_, _ = fmt.Fprintf(w, `{"resource":"http://%s/t/acme/mcp","authorization_servers":["https://idp.example.com"]}`, r.Host)
			return
		}
		http.NotFound(w, r)
	}))
	defer server.Close()
	if _, err := Discover(t.Context(), server.URL+"/t/acme"); err != nil {
		t.Error(err)
	}
	if _, err := Discover(t.Context(), server.URL+"/t/other"); err == nil || !strings.Contains(err.Error(), "signs people in as") {
		t.Errorf("a document about another endpoint: %v", err)
	}
	if _, err := Discover(t.Context(), server.URL); !errors.Is(err, ErrOff) {
		t.Errorf("no document: %v", err)
	}
}

func TestASessionWhoseRefreshFails(t *testing.T) {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer provider.Close()
	const base = "https://rollcall.example.com"
	folder := t.TempDir()
	file := FileFor(folder, base)
	for left, works := range map[time.Duration]bool{time.Hour: true, refreshMargin - time.Second: true, -time.Second: false} {
		if err := file.Save(Session{Base: base, TokenURL: provider.URL, AccessToken: "a", RefreshToken: "r", Expires: time.Now().Add(left)}); err != nil {
			t.Fatal(err)
		}
		token, err := file.AccessToken(t.Context())
		if (token == "a") != works || !works && !strings.Contains(fmt.Sprint(err), "rollcall login") {
			t.Errorf("with %s left: %q, %v", left, token, err)
		}
		if kept, _ := file.read(); kept.RefreshToken != "r" {
			t.Errorf("with %s left, an outage cost the login", left)
		}
	}
	if _, err := FileFor(folder, base+"/t/acme").AccessToken(t.Context()); !errors.Is(err, ErrNoSession) {
		t.Errorf("another endpoint: %v", err)
	}
	if err := os.WriteFile(file.path, []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := file.AccessToken(t.Context()); !strings.Contains(fmt.Sprint(err), "damaged") || file.Forget(t.Context()) != nil {
		t.Errorf("a damaged file: %v", err)
	}
}
