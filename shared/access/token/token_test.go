package token

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
)

var start = time.Unix(1_800_000_000, 0).UTC()

func newStore(t *testing.T) (store.Opener, *store.Store) {
	open := store.Shared(memory.NewWithClock(func() time.Time { return start }))
	s, err := open(t.Context(), tenant.DefaultID)
	if err != nil {
		t.Fatal(err)
	}
	return open, s
}

func TestLifeOfAToken(t *testing.T) {
	open, s := newStore(t)
	minted, err := Mint(t.Context(), s, Spec{Kind: Personal, Person: "a", Scopes: auth.ReadScopes}, start)
	if err != nil {
		t.Fatal(err)
	}
	random := minted.Secret[strings.LastIndex(minted.Secret, "_")+1:]
	items, _ := s.Query(t.Context(), store.Range{Partition: s.Partition(store.Tokens, "")})
	if len(items) != 1 || strings.Contains(string(items[0].Value), random) || IDOf(minted.Secret) != minted.ID {
		t.Fatalf("stored: %s", items[0].Value)
	}
	if masked := redact.Text("found "+minted.Secret+" in a log", 500); strings.Contains(masked, random) {
		t.Errorf("redaction does not know our own tokens: %s", masked)
	}
	check := func(secret string, after time.Duration, refusal string, lastUsed time.Duration) {
		t.Helper()
		_, _, err := Check(t.Context(), open, secret, start.Add(after))
		if (err == nil) != (refusal == "") || err != nil && (!errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), refusal)) {
			t.Fatalf("after %s: got %v, want %q", after, err, refusal)
		}
		if listed, _ := List(t.Context(), s); len(listed) > 0 && !listed[0].LastUsed.Equal(start.Add(lastUsed)) {
			t.Fatalf("after %s: last used %s", after, listed[0].LastUsed)
		}
	}
	check(minted.Secret, 0, "", 0)
	check(minted.Secret, lastUseStep-time.Second, "", 0)
	check(strings.Replace(minted.Secret, random, strings.Repeat("a", len(random)), 1), time.Hour, "secret", 0)
	last := MaxPersonalLifetime - time.Second
	check(minted.Secret, last, "", last)
	check(minted.Secret, MaxPersonalLifetime, "expired", last)
	if err := Revoke(t.Context(), s, minted.ID); err != nil {
		t.Fatal(err)
	}
	check(minted.Secret, 0, "revoked", 0)
}

func TestSpecsAtAndPastTheirLimits(t *testing.T) {
	_, s := newStore(t)
	ingest := []auth.Scope{auth.IngestWrite}
	for i, c := range []struct {
		spec Spec
		want string
	}{
		{Spec{}, "needs a scope"},
		{Spec{Scopes: []auth.Scope{"operations:write"}}, "not a scope"},
		{Spec{Scopes: ingest, Source: "cluster/" + strings.Repeat("c", 253)}, ""},
		{Spec{Scopes: ingest}, "go together"},
		{Spec{Scopes: auth.ReadScopes, Source: "cluster/a"}, "go together"},
		{Spec{Scopes: []auth.Scope{auth.IngestWrite, auth.CatalogRead}, Source: "cluster/a"}, "no other scope"},
		{Spec{Scopes: []auth.Scope{auth.AdminRead}, Role: auth.Viewer}, "admin role"},
		{Spec{Scopes: auth.ReadScopes, Role: "owner"}, "viewer or admin"},
		{Spec{Scopes: auth.ReadScopes, Narrow: auth.Narrowing{Tools: []string{"exec"}}}, "not a tool"},
		{Spec{Scopes: auth.ReadScopes, Narrow: auth.Narrowing{Clusters: []string{""}}}, "is empty"},
		{Spec{Scopes: auth.ReadScopes, Name: "a\x1b[2J"}, "control character"},
		{Spec{Scopes: auth.ReadScopes, Name: strings.Repeat("n", maxNameBytes)}, ""},
		{Spec{Scopes: auth.ReadScopes, Name: strings.Repeat("n", maxNameBytes+1)}, "longer than"},
		{Spec{Scopes: auth.ReadScopes, Groups: slices.Repeat([]string{"g"}, maxListItems)}, ""},
		{Spec{Scopes: auth.ReadScopes, Groups: slices.Repeat([]string{"g"}, maxListItems+1)}, "more than"},
		{Spec{Scopes: auth.ReadScopes, Expires: start}, "already"},
		{Spec{Scopes: auth.ReadScopes, Kind: Personal, Expires: start.Add(MaxPersonalLifetime)}, ""},
		{Spec{Scopes: auth.ReadScopes, Kind: Personal, Expires: start.Add(MaxPersonalLifetime + time.Second)}, "30 days"},
	} {
		_, err := Mint(t.Context(), s, c.spec, start)
		if (err == nil) != (c.want == "") || err != nil && (!errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("case %d: got %v, want %q", i, err, c.want)
		}
	}
}

// Every later release must accept this token as the first one stored it.
func TestStoredFormat(t *testing.T) {
	open, s := newStore(t)
	secret := "rollcall_default_aaaaaaaaaaaa_" + strings.Repeat("b", 52)
	const stored = `{"format":1,"hash":"ODXTH4oYq2Fp3YW8QKnmGqWFVXQQJ6VLXn+Y4JiHHGI=","id":"aaaaaaaaaaaa","kind":"service_account",` +
		`"name":"n","person":"p","scopes":["catalog:read"],"role":"viewer","narrow":{"clusters":["c"]},"created":"2026-01-01T00:00:00Z"}`
	check := func(value string) (Token, error) {
		if err := s.Put(t.Context(), store.Item{Key: s.Key(store.Tokens, "aaaaaaaaaaaa"), Value: []byte(value)}); err != nil {
			t.Fatal(err)
		}
		found, _, err := Check(t.Context(), open, secret, start)
		return found, err
	}
	if found, err := check(stored); err != nil || !slices.Equal(found.Narrow.Clusters, []string{"c"}) {
		t.Errorf("got %+v, %v", found, err)
	}
	if _, err := check(strings.Replace(stored, `"format":1`, `"format":2`, 1)); err == nil || !strings.Contains(err.Error(), "format 2") {
		t.Errorf("a newer format: %v", err)
	}
}

func TestANarrowingThatCouldNeverMatchIsRefused(t *testing.T) {
	for want, narrow := range map[string]auth.Narrowing{
		"needs the scope marks:write": {Tools: []string{"query", "mark"}},
		"no wildcards":                {Namespaces: []string{"team-*"}},
	} {
		now := time.Now()
		err := Spec{Scopes: auth.ReadScopes, Narrow: narrow}.withDefaults("id", now).validate(now)
		if !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v, want %q", narrow, err, want)
		}
	}
}
