package main

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/collector/live"
)

func writeFile(t *testing.T, file, content string) string {
	t.Helper()
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestUsage(t *testing.T) {
	for args, want := range map[string]string{
		"--dry-run":                           "--cluster",
		"--cluster a --dry-run":               "",
		"--cluster a":                         "give --server",
		"--cluster a --server https://r.test": "give --token-file",
		"--cluster a --server https://r.test --token t":        "",
		"--cluster a --server r.test --token t":                "must be a URL",
		"--cluster a --server http://r.test --token t":         "plain HTTP",
		"--cluster a --server http://127.0.0.1:1 --token t":    "",
		"--cluster a --server http://r --token t --allow-http": "",
		"--cluster a --dry-run --interval 1s":                  "",
		"--cluster a --dry-run --interval 999ms":               "--interval must",
		"--cluster a --dry-run --interval 2m":                  "",
		"--cluster a --dry-run --interval 2m1s":                "--interval must",
		"--cluster a --dry-run --namespace shop,a/b":           `"a/b" is not`,
		"--cluster a --dry-run --log-link g=https://g/?a=1,2":  "",
		"--cluster a --dry-run --log-link g=javascript:1":      "the log link",
	} {
		_, err := newParser(&flags{}).Parse(strings.Fields(args))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}

func TestDigestKey(t *testing.T) {
	key := strings.Repeat("k", live.MinDigestKeyBytes)
	for content, want := range map[string]string{key: key, "\ufeff" + key + "\r\n": key, key[1:]: "", "\n": ""} {
		f := flags{DigestKeyFile: writeFile(t, filepath.Join(t.TempDir(), "key"), content)}
		if options, err := f.liveOptions(nil); string(options.DigestKey) != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", content, options.DigestKey, err)
		}
	}
}

func TestTokenIsReadForEachPushOverAPrivateAuthority(t *testing.T) {
	seen := make(chan string, 1)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen <- r.Header.Get("Authorization")
		_, _ = w.Write([]byte("{}"))
	}))
	defer server.Close()
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	f := flags{
		Server:       server.URL,
		TokenFile:    writeFile(t, filepath.Join(t.TempDir(), "token"), "first"),
		ServerCAFile: writeFile(t, filepath.Join(t.TempDir(), "ca"), string(authority)),
	}
	transport, err := f.transport()
	if err != nil {
		t.Fatal(err)
	}
	for _, token := range []string{"first", "second"} {
		writeFile(t, f.TokenFile, token+"\r\n")
		if _, err := transport.Push(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
		if got := <-seen; got != "Bearer "+token {
			t.Errorf("got %q, want %s", got, token)
		}
	}
	writeFile(t, f.TokenFile, `{"id":"a","token":"b"}`)
	if _, err := f.transport(); err == nil || !strings.Contains(err.Error(), "the token alone") {
		t.Errorf("a file of JSON gave %v", err)
	}
}
