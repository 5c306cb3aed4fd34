package redact

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func TestTextMasksKnownShapes(t *testing.T) {
	// Tokens are put together here so that no scanner takes this file for a leak.
	filler := strings.Repeat("Ab1", 12)
	for text, want := range map[string]string{
		"clone https://bot:hunter2@git.test/a.git failed":            "clone https://[redacted]@git.test/a.git failed",
		"dial postgres://app:p@ss/w0rd@db:5432/x":                    "dial postgres://[redacted]@db:5432/x",
		"get https://hunter2@git.test/a":                             "get https://[redacted]@git.test/a",
		"open app:hunter2@tcp(db:3306)/x":                            "open app:[redacted]@tcp(db:3306)/x",
		"GET /ready?token=hunter2&x=1":                               "GET /ready?token=[redacted]&x=1",
		"DB_PASSWORD=hunter2 api-key=hunter2":                        "DB_PASSWORD=[redacted] api-key=[redacted]",
		"password: hunter is wrong":                                  "password: [redacted] is wrong",
		`{"clientSecret": "hunter 2", "a": 1}`:                       `{"clientSecret": [redacted], "a": 1}`,
		`patch {\"name\":\"X\",\"value\":\"hunter2\"} rejected`:      `patch {\"name\":\"X\",\"value\":[redacted]} rejected`,
		"run --db-password hunter2 --fast":                           "run --db-password [redacted] --fast",
		"helm template . --set db.url=hunter2 --wait":                "helm template . --set db.url=[redacted] --wait",
		"Authorization: Basic aHVudGVyMg==":                          "Authorization: Basic [redacted]",
		`probe failed: command "mysql -phunter2" timed out`:          `probe failed: command "[redacted]" timed out`,
		"Exec lifecycle hook ([sh -c x hunter2]) for Container":      "Exec lifecycle hook ([[redacted]]) for Container",
		"a -----BEGIN RSA PRIVATE" + " KEY-----\nhunter2":            "a [redacted]",
		`probe failed: Get "http://10.0.0.1/up?k=hunter2": EOF`:      `probe failed: Get "http://10.0.0.1/up?[redacted]": EOF`,
		"the password is hunter2 for app":                            "the password is [redacted] for app",
		"jdbc:oracle:thin:app/hunter2@db:1521/x":                     "jdbc:oracle:thin:app/[redacted]@db:1521/x",
		"sqlplus -s app/hunter2@db":                                  "sqlplus -s app/[redacted]@db",
		"POST /bot123456789:AA" + filler[:33] + "/send":              "POST /bot[redacted]/send",
		"see /map?key=hunter2&z=3":                                   "see /map?key=[redacted]&z=3",
		`{"auths":{"r":{"auth":"aHVudGVyMg=="}}}`:                    `{"auths":{"r":{"auth":[redacted]}}}`,
		`patch {"data":{"url":"hun}ter2"},"kind":"Secret"}`:          `patch {"data":{[redacted]},"kind":"Secret"}`,
		`core.EnvVar{Name:"DB", Value:"hunter2"}`:                    `core.EnvVar{Name:"DB", Value:[redacted]}`,
		"env:[map[name:DB value:hunter2]]":                           "env:[map[name:DB value:[redacted]]]",
		"curl -s -u bot:hunter2 a; mysql -h db -phunter2 x":          "curl -s -u bot:[redacted] a; mysql -h db -p[redacted] x",
		"redis-cli -h r -a hunter2 ping":                             "redis-cli -h r -a [redacted] ping",
		`password "hunter2" is refused`:                              `password [redacted] is refused`,
		"DB_PW=hunter2 TOKEN_PROD=hunter2 TOKEN_FILE=/t":             "DB_PW=[redacted] TOKEN_PROD=[redacted] TOKEN_FILE=/t",
		"Authorization: " + filler:                                   "Authorization: [redacted]",
		"sent Bearer " + filler:                                      "sent Bearer [redacted]",
		"a eyJ" + filler + "." + filler + "." + filler + " b":        "a [redacted] b",
		"a ghp_" + filler + " b":                                     "a [redacted] b",
		"a sk-" + filler + " b":                                      "a [redacted] b",
		"a AKIA" + strings.Repeat("Q", 16):                           "a [redacted]",
		"a rollcall_default_abcdefgh2345_" + strings.Repeat("a", 52): "a [redacted]",
		"pass\x00word=hunter2 \x1b[31mred\u202e":                     "password=[redacted] red",
	} {
		if got := Text(text, 500); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestTextLeavesOrdinaryMessagesAlone(t *testing.T) {
	for _, text := range []string{
		`secret "db-credentials" not found`,
		"couldn't find key password in Secret shop/db",
		"failed to fetch anonymous token: unexpected status: 401 Unauthorized",
		`Back-off pulling image "host:5000/web@sha256:0123456789abcdef"`,
		"cannot fetch oci://host:5000/charts/web@sha256:0123 or ssh://git@git.test/a.git",
		`password authentication failed for user "app"`,
		"password is incorrect, password is required. Password is too short; password is base64-encoded",
		"jdbc:oracle:thin:@db:1521/orders refused",
		"failed authorization: insufficient_scope on mysql-primary, taint key=value",
		"pod task-sk-0123456789abcdef0123456789 and disk-pressure",
		"容器が起動しません\n\tline two",
	} {
		if got := Text(text, 500); got != text {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func TestTextIsCutAfterItIsMasked(t *testing.T) {
	text := "語語語 https://bot:hunter2@git.test/ " + strings.Repeat("語", 5000)
	for limit := range 60 {
		if got := Text(text, limit); len(got) > limit || !utf8.ValidString(got) || strings.Contains(got, "bot") {
			t.Errorf("limit %d: %q", limit, got)
		}
	}
	if fits, over := Text("abcdef", 6), Text("abcdefg", 6); fits != "abcdef" || over != "abc…" {
		t.Errorf("at the limit %q, past it %q", fits, over)
	}
}

func TestURL(t *testing.T) {
	for address, want := range map[string]string{
		"https://bot:hunter2@git.test/a.git":   "https://git.test/a.git",
		"https://bot:hun/te#r?2@git.test/a":    "https://git.test/a",
		"https://hunter2@git.test/a?key=x#top": "https://git.test/a",
		"bot:hunter2@git.test:a/b.git":         "git.test:a/b.git",
		"git@git.test:a/b.git":                 "git@git.test:a/b.git",
		"ssh://git@git.test:22/a.git":          "ssh://git@git.test:22/a.git",
		"https://npm.test/@scope/name":         "https://npm.test/@scope/name",
		"host:5000/web:1.2@sha256:abc":         "host:5000/web:1.2@sha256:abc",
		"web@sha256:abc":                       "web@sha256:abc",
	} {
		if got := URL(address); got != want {
			t.Errorf("URL(%q) = %q, want %q", address, got, want)
		}
	}
}

func TestSecretName(t *testing.T) {
	for _, name := range strings.Fields("DB_PASSWORD PGPASSWORD dbPass apiKey APIKEY tls.key --client-secret SENTRY_DSN CARD_PIN basic_auth MYSQL_PWD") {
		if !SecretName(name) {
			t.Errorf("%s is not taken for a secret", name)
		}
	}
	for _, name := range strings.Fields("LOG_LEVEL AUTHOR KEYBOARD PATH PING_INTERVAL --listen") {
		if SecretName(name) {
			t.Errorf("%s is taken for a secret", name)
		}
	}
}

func TestSettingLetsOnlyHarmlessValuesLeave(t *testing.T) {
	key := Key("shared")
	for _, value := range []string{"true", "99999", "0.25", "1h30m", "DEBUG"} {
		if got := key.Setting("A", value); got != (snapshot.Setting{Name: "A", Value: value}) {
			t.Errorf("%q gave %+v", value, got)
		}
		if got := key.Setting("A_TOKEN", value); got != (snapshot.Setting{Name: "A_TOKEN", Secret: true}) {
			t.Errorf("%q under a secret name gave %+v", value, got)
		}
	}
	for _, value := range []string{"100000", "eu-west-1", "info\nmore", ""} {
		if got := key.Setting("A", value); got.Value != "" || got.Digest == "" {
			t.Errorf("%q gave %+v", value, got)
		}
		if got := Key(nil).Setting("A", value); got != (snapshot.Setting{Name: "A"}) {
			t.Errorf("%q with no key gave %+v", value, got)
		}
	}
	digest := key.Digest("A", "x")
	if digest == key.Digest("A", "y") || digest == key.Digest("B", "x") || digest == Key("other").Digest("A", "x") {
		t.Error("a digest does not depend on its value, name and key")
	}
}

func TestArguments(t *testing.T) {
	got := Key(nil).Arguments([]string{"serve", "--workers", "4", "--verbose", "--token", "--hunter2", "--pin=1234", "-phunter2", "--workers=8"})
	want := []snapshot.Setting{
		{Name: "arg#1"}, {Name: "--workers", Value: "4"}, {Name: "--verbose", Value: "true"}, {Name: "--token", Secret: true},
		{Name: "--pin", Secret: true}, {Name: "arg#2"}, {Name: "--workers#2", Value: "8"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	script, _ := json.Marshal(Key("shared").Arguments([]string{"run; PASSWORD=hunter2 start"}))
	if string(script) != `[{"name":"arg#1","secret":true}]` {
		t.Errorf("a script that sets a password gave %s", script)
	}
}

func TestLabelsUnderSecretNames(t *testing.T) {
	for label, want := range map[string]string{
		"db-password=hunter2": Mask, "example.test/apiKey=hunter2": Mask, "has-token=true": "true", "secret-type=cluster": "cluster", "auth=hunter": Mask, "creds=hunter2": Mask, "token.v2=hunter2": Mask,
	} {
		name, value, _ := strings.Cut(label, "=")
		if got := Label(name, value, 63); got != want {
			t.Errorf("%s gave %q, want %q", label, got, want)
		}
	}
}
