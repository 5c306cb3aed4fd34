package tenant

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestFileReadsTheSameHoweverItIsSaved(t *testing.T) {
	clean := string(must(os.ReadFile("testdata/acme.yaml")))
	want := must(Parse(strings.NewReader(clean)))
	if want.ClientID != "0012345" || string(want.Scorecard[0].Check) != `{"replicas":{"gte":3}}` || want.Retention.Audit() != 90*day {
		t.Fatalf("misread: %+v", want)
	}
	for name, text := range map[string]string{
		"CRLF and a BOM":    "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":            must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"empty documents":   "---\n# settings\n---\n" + clean + "---\n",
		"as show prints it": string(must(yaml.Marshal(want))),
		"JSON with tabs":    string(must(json.MarshalIndent(want, "", "\t"))),
		"at the size limit": clean + strings.Repeat("#", MaxFileBytes-len(clean)),
	} {
		if got, err := Parse(strings.NewReader(text)); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: %v\n%s", name, err, cmp.Diff(want, got))
		}
	}
}

func TestJSONEscapesThatYAMLLacks(t *testing.T) {
	if got := must(Parse(strings.NewReader(`{"roles":{"admin":["\/on call \ud83d\udcdf\u00a0\"x\""]}}`))).Roles["admin"][0]; got != "/on call 📟\u00a0\"x\"" {
		t.Errorf("got %q", got)
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing\n":                       "no settings",
		"tenant: a\npolicy: x":              `line 2: "policy" is not a setting`,
		"tenant: Acme":                      "lower-case",
		"roles:\n\tadmin: [a]":              "line 2: found a tab",
		"Policies: x":                       `"Policies" is not a setting`,
		"policies: a\npolicies: b":          "already defined",
		"tenant: a\n---\npolicies: b":       "more than one document",
		"roles: {owner: [a]}":               "not a role",
		"roles: {viewer: []}":               "at least one group",
		"roles: {admin: ['a ']}":            "space",
		"roles: {admin: a}":                 "line 1",
		"provider: {issuer: https://a.b}":   "audience",
		"scorecard: [{name: a}]":            "needs a name and a check",
		"retention: {audit_days: 401}":      "between 1 and 400",
		"retention: {change_days: -1}":      "between 1 and 90",
		"retention: {change_days: 1.5}":     "whole number",
		strings.Repeat("#", MaxFileBytes+1): "larger than",

		"provider: {issuer: http://idp.example.com, audience: a}":                           "must use https",
		"provider: {issuer: 'https://u:p@a.b', audience: a}":                                "not a URL",
		"provider: {issuer: https://a.b/.well-known/openid-configuration, audience: a}":     "the issuer itself",
		"provider: {issuer: https://a.b, audience: a, scope_map: {x: ['ingest:write']}}":    "not a scope",
		"scorecard: [{name: a, check: 'replicas>1'}, {name: a, check: {oom_killed: true}}]": "two rules",
	} {
		if _, err := Parse(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", text, err, want)
		}
	}
}
