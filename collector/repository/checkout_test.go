package repository

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writeTree(t *testing.T, files tree) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestACheckoutGivesItsFactsAndKeepsWhatGitIgnores(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir := writeTree(t, tree{"catalog-info.yaml": component("cart"), ".gitignore": "private/\n.env\n", "private/notes.md": "hunter2", ".env": "hunter2"})
	if err := os.Symlink(".env", filepath.Join(dir, "env.md")); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{
		{"init", "--initial-branch", "main"},
		{"remote", "add", "origin", "https://ci:hunter2@git.example/acme/Shop.git"},
		{"add", "."},
		{"-c", "user.name=CI", "-c", "user.email=ci@example.com", "commit", "-m", "Describe the cart"},
		{"checkout", "-b", "feature"},
	} {
		if _, err := git(t.Context(), dir, args...); err != nil {
			t.Fatal(args, err)
		}
	}
	snap, _, err := Load(t.Context(), dir, Options{})
	if err != nil {
		t.Fatal(err)
	}
	got := snap.Repositories[0]
	if got.Name != "shop" || got.Remote != "https://git.example/acme/Shop.git" || got.DefaultBranch != "main" || got.Branch != "feature" ||
		got.LastCommit.Subject != "Describe the cart" || len(got.LastCommit.ID) != 40 || got.LastCommit.Time.IsZero() {
		t.Errorf("%+v", got)
	}
	if encoded, _ := json.Marshal(snap); strings.Contains(string(encoded), "hunter2") || strings.Contains(string(encoded), dir) {
		t.Errorf("leaked: %s", encoded)
	}
}

func TestLinksThatLeaveAreNotFollowed(t *testing.T) {
	top := writeTree(t, tree{
		"outside/secret.md": "# Secret", "outside/a.yaml": component("outside"),
		"repo/catalog-info.yaml": location("linked/a.yaml"), "repo/docs/index.md": "# Index",
	})
	dir := filepath.Join(top, "repo")
	for link, target := range map[string]string{
		"up.md": "../outside/secret.md", "absolute.md": filepath.Join(top, "outside/secret.md"),
		"linked": "../outside", "loop.md": "loop.md", "README.md": "docs/index.md",
	} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	snap, notes, err := Load(t.Context(), dir, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if wantNames(t, snap); len(snap.Docs) != 1 || snap.Docs[0].Path != "docs/index.md" || snap.Source.Name != "repo" {
		t.Errorf("%s has %+v", snap.Source, snap.Docs)
	}
	const leaves = ": skipped: a symbolic link that leaves the repository"
	wantText(t, strings.Join(notes, "\n"), "up.md"+leaves, "absolute.md"+leaves, "linked"+leaves, "loop.md: skipped: a loop")
}

func TestAPathThatIsNoFolderIsAnError(t *testing.T) {
	dir := writeTree(t, tree{"file": ""})
	for _, name := range []string{"file", "absent"} {
		if _, _, err := Load(t.Context(), filepath.Join(dir, name), Options{}); err == nil || !strings.Contains(err.Error(), "readable folder") {
			t.Errorf("%s: error = %v", name, err)
		}
	}
}
