// Package node runs the npm packages of package.json for tests: the official MCP clients, an
// identity provider, a tokenizer and a browser driver. They are installed once, outside the checkout.
package node

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rollcall/rollcall/e2e/internal/rig"
)

//go:embed package.json
var manifest []byte

// Dir is the folder that holds node_modules. The first caller installs it.
func Dir(t testing.TB) string {
	t.Helper()
	return Install(t, manifest)
}

// Install is Dir for another package.json.
func Install(t testing.TB, manifest []byte) string {
	t.Helper()
	dir := filepath.Join(rig.CacheDir(), "node-"+digest(manifest))
	unlock, err := rig.Lock(dir + ".lock")
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	installed := filepath.Join(dir, "installed")
	if _, err := os.Stat(installed); err == nil {
		return dir
	}
	write(t, filepath.Join(dir, "package.json"), manifest)
	npm := exec.Command(rig.Program(t, "npm"), "install", "--no-audit", "--no-fund", "--no-package-lock", "--ignore-scripts")
	npm.Dir = dir
	// npm keeps the user's own environment, which may name a registry mirror.
	npm.Env = append(os.Environ(), "PATH="+filepath.Dir(rig.Program(t, "node"))+string(os.PathListSeparator)+os.Getenv("PATH"))
	if out, err := npm.CombinedOutput(); err != nil {
		t.Logf("npm install: %v\n%s", err, out)
		rig.Missing(t, "an npm package")
	}
	write(t, installed, nil)
	return dir
}

// Command runs the script at a path, with the packages importable. The script must be one file.
func Command(t testing.TB, script string, args ...string) *exec.Cmd {
	t.Helper()
	source, err := os.ReadFile(script)
	if err != nil {
		t.Fatal(err)
	}
	return Script(t, source, filepath.Ext(script), args...)
}

// Script is Command for a script's text. Its extension is ".mjs", or ".ts" for one with types.
func Script(t testing.TB, source []byte, extension string, args ...string) *exec.Cmd {
	t.Helper()
	// Node resolves imports from the script's own folder.
	dir, err := os.MkdirTemp(Dir(t), "script-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	path := filepath.Join(dir, "main"+extension)
	write(t, path, source)
	return exec.Command(rig.Program(t, "node"), append([]string{"--experimental-strip-types", "--no-warnings", path}, args...)...)
}

// Bin runs a package's own command, such as "mcp-inspector" or "conformance".
func Bin(t testing.TB, name string, args ...string) *exec.Cmd {
	t.Helper()
	return exec.Command(rig.Program(t, "node"), append([]string{filepath.Join(Dir(t), "node_modules", ".bin", name)}, args...)...)
}

func digest(content []byte) string { return fmt.Sprintf("%.6x", sha256.Sum256(content)) }

func write(t testing.TB, path string, content []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
}
