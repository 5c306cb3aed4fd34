// Package release tests what users install, outside the checkout.
package release

import (
	"archive/zip"
	"crypto/sha256"
	"crypto/x509"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	oci "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/e2e/internal/aws"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
)

const (
	module  = "github.com/rollcall/rollcall"
	version = "1.2.3-rc.1"
)

// It builds for this machine's processor alone, because each other one compiles everything again.
func TestRelease(t *testing.T) {
	dist := t.TempDir()
	platforms := slices.Compact([]string{runtime.GOOS + "/" + runtime.GOARCH, "linux/" + runtime.GOARCH})
	build := func(out string, targets ...string) {
		inCheckout(t, nil, filepath.Join(rig.Root(t), "scripts", "build"), append(targets,
			"--out", out, "--version", "v"+version, "--platforms", strings.Join(platforms, ","), "--lambda-arch", runtime.GOARCH)...)
	}
	build(dist)
	checksums := string(read(t, dist, "checksums.txt"))

	t.Run("checksums cover every archive", func(t *testing.T) {
		archives, _ := filepath.Glob(filepath.Join(dist, "rollcall*"))
		zips, _ := filepath.Glob(filepath.Join(dist, "lambda", "*"))
		for _, archive := range append(archives, zips...) {
			if line := fmt.Sprintf("%x  %s\n", sha256.Sum256(read(t, archive)), strings.TrimPrefix(archive, dist+"/")); !strings.Contains(checksums, line) {
				t.Errorf("checksums.txt lacks %s", line)
			}
		}
	})

	t.Run("a second build gives the same bytes", func(t *testing.T) {
		again := t.TempDir()
		build(again, "image", "chart")
		lines := slices.Collect(strings.Lines(string(read(t, again, "checksums.txt"))))
		if len(lines) != 2 || !strings.Contains(checksums, lines[0]) || !strings.Contains(checksums, lines[1]) {
			t.Errorf("got %s after %s", lines, checksums)
		}
	})

	t.Run("the archive serves the demo", func(t *testing.T) {
		unpacked := untar(t, filepath.Join(dist, fmt.Sprintf("rollcall_%s_%s_%s.tar.gz", version, runtime.GOOS, runtime.GOARCH)))
		servesTheDemo(t, filepath.Join(unpacked, "rollcall"))
	})

	t.Run("the zips are the ones that the template names", func(t *testing.T) {
		for id, function := range aws.LoadTemplate(t, nil).Functions() {
			archive, err := zip.OpenReader(filepath.Join(dist, strings.TrimPrefix(function.CodeURI, "dist/")))
			if err != nil {
				t.Fatalf("%s: %v", id, err)
			}
			defer archive.Close()
			if len(archive.File) != 1 || archive.File[0].Name != "bootstrap" || archive.File[0].Mode().Perm() != 0o755 {
				t.Errorf("%s does not hold an executable bootstrap alone", function.CodeURI)
			}
		}
	})

	t.Run("the chart runs the image of its version", func(t *testing.T) {
		rendered := rig.Run(t, exec.Command(rig.Program(t, "helm"), "template", filepath.Join(dist, "rollcall-collector-"+version+".tgz"),
			"--set", "cluster=a,environment=b,server=https://rollcall.example.com,token.existingSecret=c"))
		if want := `rollcall-collector:` + version + `"`; !strings.Contains(rendered, want) {
			t.Errorf("the chart does not name %s", want)
		}
	})

	t.Run("the image holds a collector that needs nothing else", func(t *testing.T) {
		checkImage(t, untar(t, filepath.Join(dist, "rollcall-collector_"+version+"_oci.tar")))
	})
}

func checkImage(t *testing.T, layout string) {
	blob := func(descriptor oci.Descriptor) string {
		path := filepath.Join(layout, "blobs", "sha256", descriptor.Digest.Encoded())
		if content := read(t, path); fmt.Sprintf("sha256:%x", sha256.Sum256(content)) != descriptor.Digest.String() || int64(len(content)) != descriptor.Size {
			t.Fatalf("%s is not what its descriptor says", descriptor.Digest)
		}
		return path
	}
	tagged := rig.ReadJSON[oci.Index](t, filepath.Join(layout, "index.json")).Manifests[0]
	manifest := rig.ReadJSON[oci.Manifest](t, blob(rig.ReadJSON[oci.Index](t, blob(tagged)).Manifests[0]))
	image, root := rig.ReadJSON[oci.Image](t, blob(manifest.Config)), untar(t, blob(manifest.Layers[0]))
	if tagged.Annotations[oci.AnnotationRefName] != version || image.Config.User != "65532:65532" || image.Architecture != runtime.GOARCH {
		t.Errorf("the image is %+v, tagged %v", image, tagged.Annotations)
	}
	if !x509.NewCertPool().AppendCertsFromPEM(read(t, root, "etc/ssl/certs/ca-certificates.crt")) {
		t.Error("the image trusts no authority")
	}
	entrypoint := filepath.Join(root, image.Config.Entrypoint[0])
	binary, err := elf.Open(entrypoint)
	if err != nil {
		t.Fatal(err)
	}
	defer binary.Close()
	if libraries, err := binary.ImportedLibraries(); err != nil || len(libraries) > 0 {
		t.Errorf("the collector needs %v, %v", libraries, err)
	}
	if runtime.GOOS == "linux" {
		if got := rig.Run(t, exec.Command(entrypoint, "--version")); !strings.Contains(got, version) {
			t.Errorf("the collector's version is %s", got)
		}
	}
}

func TestGoInstall(t *testing.T) {
	// Git is limited to files, and reads the module's address as a tagged copy of the working tree.
	origin, bin := t.TempDir(), t.TempDir()
	git := []string{"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_GLOBAL=" + filepath.Join(origin, "settings")}
	settings := fmt.Sprintf("[user]\nname = Test\nemail = test@example.com\n[url \"file://%s\"]\ninsteadOf = https://%s\n", origin, module)
	if err := os.WriteFile(filepath.Join(origin, "settings"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"init", "-q"}, {"add", "-A"}, {"commit", "-q", "-m", "Release"}, {"tag", "v" + version}} {
		inCheckout(t, git, "git", append([]string{"--git-dir", origin, "--work-tree", "."}, args...)...)
	}

	// The made-up version must stay out of the developer's module cache, which serves the dependencies.
	inCheckout(t, []string{"GOWORK=off"}, "go", "list", "-deps", "./cmd/rollcall")
	downloads := filepath.Join(strings.TrimSpace(inCheckout(t, nil, "go", "env", "GOMODCACHE")), "cache", "download")
	goTool := filepath.Join(strings.TrimSpace(inCheckout(t, nil, "go", "env", "GOROOT")), "bin", "go")
	install := exec.Command(goTool, "install", "-modcacherw", "-trimpath", module+"/cmd/rollcall@v"+version)
	install.Dir = bin
	install.Env = slices.Concat(os.Environ(), git, []string{
		"GOBIN=" + bin, "GOMODCACHE=" + t.TempDir(), "GOPROXY=file://" + downloads, "GONOPROXY=" + module, "GOSUMDB=off", "CGO_ENABLED=0",
	})
	rig.Run(t, install)
	servesTheDemo(t, filepath.Join(bin, "rollcall"))
}

func servesTheDemo(t *testing.T, binary string) {
	t.Helper()
	if got := rig.Run(t, exec.Command(binary, "version")); !strings.Contains(got, "v"+version) {
		t.Errorf("the version is %s", got)
	}
	data, address := t.TempDir(), rig.FreeAddress(t)
	serve := exec.Command(binary, "serve", "--demo", "--listen", address)
	serve.Dir, serve.Env = t.TempDir(), rig.Env(t, "XDG_DATA_HOME="+data)
	rig.Start(t, serve).AwaitHTTP(t, "http://"+address+"/healthz")

	target := node.Target{URL: "http://" + address + "/mcp", Token: strings.TrimSpace(string(read(t, data, "rollcall", "token")))}
	seen := node.Call(t, target, node.ToolCall{Name: "query", Arguments: `{"from":"resource","where":{"name":"checkout","status":"Degraded"}}`})
	if len(seen.Tools) != 3 || !strings.Contains(seen.Results[0].Text, "OOMKilled") {
		t.Errorf("the client saw %v and %s", seen.Tools, seen.Results[0].Text)
	}
}

// inCheckout runs a tool with the developer's own environment, and so with their caches.
func inCheckout(t *testing.T, env []string, name string, args ...string) string {
	t.Helper()
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = rig.Root(t), append(os.Environ(), env...)
	return rig.Run(t, cmd)
}

func untar(t *testing.T, archive string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	rig.Run(t, exec.Command(rig.Program(t, "tar"), "-xf", archive, "-C", dir))
	return dir
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return content
}
