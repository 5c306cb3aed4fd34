package backstage

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOwnerRef(t *testing.T) {
	for text, want := range map[string]string{
		"Team-A": "group:shop/team-a", "default/a": "group:default/a", "user:guest": "user:shop/guest", " Group:Dev/A ": "group:dev/a",
		"@acme/payments": "group:default/payments", "@someone": "user:default/someone", "dev/a:b": "group:dev/a:b",
		"": "", "group:": "", "/a": "", ":a": "",
	} {
		ref, err := OwnerRef(text, "shop")
		if (err != nil) != (want == "") || err == nil && ref.String() != want {
			t.Errorf("OwnerRef(%q) = %v, %v; want %q", text, ref, err, want)
		}
		if again, _ := ParseRef(ref.Short(Group), Group, DefaultNamespace); again != ref {
			t.Errorf("%v shortens to %q, which reads as %v", ref, ref.Short(Group), again)
		}
	}
}

func TestTier(t *testing.T) {
	for text, want := range map[string]string{
		"1": "tier-1", "tier-1": "tier-1", "Tier 1": "tier-1", "TIER_01": "tier-1", "T1": "tier-1", "1.0": "tier-1",
		"0": "tier-0", "10": "tier-10", "Gold": "gold", "": "",
	} {
		if got := Tier(text); got != want {
			t.Errorf("Tier(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestRemoteKey(t *testing.T) {
	for want, spellings := range map[string][]string{
		"github.com/acme/shop": {
			"git@github.com:acme/shop.git", "https://github.com/Acme/Shop", "https://user@github.com/acme/shop.git/",
			"ssh://git@ssh.github.com:443/acme/shop.git", "github.com:/acme/shop", "git+ssh://git@github.com/acme/shop", "github.com/acme/shop",
		},
		"github.com/acme/shop-ui":   {"git@github.com:acme/shop-ui"},
		"dev.azure.com/acme/p/shop": {"git@ssh.dev.azure.com:v3/acme/p/shop", "https://acme@dev.azure.com/acme/p/_git/shop"},
		"git.example/key/shop":      {"ssh://git@git.example:7999/key/shop.git", "https://git.example/scm/key/shop.git"},
		"":                          {""},
	} {
		for _, remote := range spellings {
			if got := RemoteKey(remote); got != want {
				t.Errorf("RemoteKey(%q) = %q, want %q", remote, got, want)
			}
		}
	}
}

func TestSplitFileURL(t *testing.T) {
	for link, want := range map[string][2]string{
		"https://github.com/acme/ops/blob/main/docs/on%20call.md#oom": {"https://github.com/acme/ops", "docs/on call.md"},
		"https://gitlab.example/a/b/ops/-/blob/v2/src/x.md?plain=1":   {"https://gitlab.example/a/b/ops", "src/x.md"},
		"https://wiki.example/checkout":                               {"https://wiki.example/checkout", ""},
	} {
		if remote, path := SplitFileURL(link); [2]string{remote, path} != want {
			t.Errorf("SplitFileURL(%q) = %q, %q", link, remote, path)
		}
	}
}

func TestCycles(t *testing.T) {
	got := Cycles(map[string][]string{"a": {"b", "x"}, "b": {"c"}, "c": {"a", "d"}, "d": {"d", "x"}, "e": {"a", "x"}})
	if diff := cmp.Diff([][]string{{"a", "b", "c"}, {"d"}}, got); diff != "" {
		t.Error(diff)
	}
}
