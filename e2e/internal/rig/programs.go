// Package rig is what every end-to-end test needs: the real servers' programs, Rollcall's own
// binaries, loopback ports, and processes that end with the test.
package rig

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// startEnv is the environment before any test changed it, so that the Go tool finds its caches.
var startEnv = os.Environ()

var cacheDir = func() string {
	if dir := os.Getenv("ROLLCALL_TEST_CACHE"); dir != "" {
		return dir
	}
	return filepath.Join(os.Getenv("HOME"), ".cache", "rollcall-test")
}()

var root, errRoot = findRoot()

// CacheDir is where scripts/test installs servers, and where tests may keep what is slow to get.
func CacheDir() string { return cacheDir }

// Root is the top of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	if errRoot != nil {
		t.Fatal(errRoot)
	}
	return root
}

func findRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.work")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("the working directory is not inside the checkout")
}

func toolDirs() []string {
	return []string{filepath.Join(cacheDir, "conda", "bin"), filepath.Join(cacheDir, "bin")}
}

// Program is the path of a server or tool: the one that scripts/test installed, else the one on PATH.
// If there is none, the test is left out as Missing describes.
func Program(t testing.TB, name string) string {
	t.Helper()
	for _, dir := range toolDirs() {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Missing skips a test that cannot run without something, or fails it when CI is set.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed, and CI leaves no test out", what)
	}
	// scripts/test prints this file at its end, because go test is silent about skips.
	if list, err := os.OpenFile(os.Getenv("ROLLCALL_TEST_LEFT_OUT"), os.O_APPEND|os.O_WRONLY, 0); err == nil {
		defer list.Close()
		fmt.Fprintf(list, "%s: %s is not installed\n", t.Name(), what)
	}
	t.Skipf("left out: %s is not installed", what)
}

var builds sync.Map

// Binary builds one of Rollcall's mains, such as "cmd/rollcall", once for a test process.
func Binary(t testing.TB, main string) string {
	t.Helper()
	top := Root(t)
	once, _ := builds.LoadOrStore(main, sync.OnceValues(func() (string, error) { return build(top, main) }))
	path, err := once.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// build shares its output among test packages: the Go tool links again only if the binary is out of date.
func build(top, main string) (string, error) {
	path := filepath.Join(top, "bin", "e2e", filepath.Base(main))
	unlock, err := Lock(path + ".lock")
	if err != nil {
		return "", err
	}
	defer unlock()
	cmd := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "./"+main)
	cmd.Dir, cmd.Env = top, startEnv
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", main, err, out)
	}
	return path, nil
}

// Lock waits for a file lock, which keeps test packages that run side by side out of each other's way.
func Lock(path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() { _ = file.Close() }, nil
}

// Env is an environment for a child process: an empty home, the installed tools on PATH, and nothing
// of the developer's kubeconfig, AWS account or Rollcall settings. Later entries win.
func Env(t testing.TB, extra ...string) []string {
	t.Helper()
	path := strings.Join(append(toolDirs(), os.Getenv("PATH")), string(os.PathListSeparator))
	return append([]string{"PATH=" + path, "HOME=" + t.TempDir(), "LANG=C.UTF-8", "AWS_EC2_METADATA_DISABLED=true"}, extra...)
}
