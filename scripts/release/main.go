// Command release is what scripts/build runs. It needs only Go, and the same commit gives the same bytes.
package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

const checksumsFile = "checksums.txt"

type release struct {
	Targets    []string `arg:"" optional:"" enum:"cli,lambda,chart,image,server" help:"Any of cli, lambda, chart and image (the collector's), and server (its image and chart). The default is all."`
	Version    string   `placeholder:"X.Y.Z" help:"The default is what git describe gives."`
	Out        string   `default:"dist" help:"The folder to write to, from the top of the checkout."`
	Platforms  []string `default:"linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64" help:"For the CLI. The images take the Linux ones."`
	LambdaArch string   `default:"arm64" enum:"arm64,amd64" help:"The template needs arm64; amd64 is for an emulator."`
}

func main() {
	var r release
	parsed := kong.Parse(&r, kong.Name("scripts/build"), kong.Description("Builds a release of Rollcall."))
	parsed.FatalIfErrorf(r.build())
}

var semanticVersion = regexp.MustCompile(`^\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)

// Validate is called by kong.
func (r *release) Validate() error {
	if r.Version == "" {
		r.Version = describe()
	}
	if r.Version = strings.TrimPrefix(r.Version, "v"); !semanticVersion.MatchString(r.Version) {
		return fmt.Errorf("the version %q is not like 1.2.3 or 1.2.3-rc.1", r.Version)
	}
	for _, platform := range r.Platforms {
		if strings.Count(platform, "/") != 1 {
			return fmt.Errorf("the platform %q is not like linux/amd64", platform)
		}
	}
	return nil
}

func describe() string {
	out, err := exec.Command("git", "describe", "--tags", "--match", "v[0-9]*", "--always", "--dirty").Output()
	described := strings.TrimSpace(string(out))
	switch {
	case err != nil:
		return "0.0.0-dev"
	case strings.HasPrefix(described, "v"):
		return described
	}
	return "0.0.0-g" + described
}

func (r *release) build() error {
	builders := map[string]func() error{
		"cli": r.cli, "lambda": r.lambda,
		"chart":  func() error { return r.chart(collectorName, "infra/chart") },
		"image":  func() error { return r.image(collectorName) },
		"server": func() error { return errors.Join(r.image(serverName), r.chart(serverName, "infra/server-chart")) },
	}
	if len(r.Targets) == 0 {
		r.Targets = slices.Sorted(maps.Keys(builders))
	}
	for _, target := range r.Targets {
		if err := builders[target](); err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
	}
	return r.checksums()
}

func (r *release) cli() error {
	manual, err := readTree(".", "README.md", "LICENSE", "docs")
	if err != nil {
		return err
	}
	for _, platform := range r.Platforms {
		binary, err := r.compile("cmd/rollcall", platform)
		if err != nil {
			return err
		}
		name, extension, pack := "rollcall", ".tar.gz", tarGzip
		if strings.HasPrefix(platform, "windows/") {
			name, extension, pack = "rollcall.exe", ".zip", zipped
		}
		files := append([]file{{name, binary, executable}}, manual...)
		if err := r.write("rollcall_"+r.Version+"_"+strings.ReplaceAll(platform, "/", "_")+extension, pack, files); err != nil {
			return err
		}
	}
	return nil
}

// lambda's zips have no version in their names, because template.yaml names them.
func (r *release) lambda() error {
	mains, err := filepath.Glob("functions/*/main.go")
	if err != nil || len(mains) == 0 {
		return errors.New("found no function under functions/")
	}
	for _, main := range mains {
		dir := filepath.Dir(main)
		binary, err := r.compile(dir, "linux/"+r.LambdaArch)
		if err != nil {
			return err
		}
		if err := r.write("lambda/"+filepath.Base(dir)+".zip", zipped, []file{{"bootstrap", binary, executable}}); err != nil {
			return err
		}
	}
	return nil
}

var chartVersions = regexp.MustCompile(`(?m)^(version|appVersion):.*$`)

func (r *release) chart(name, dir string) error {
	files, err := readTree(dir, ".")
	if err != nil {
		return err
	}
	for i, f := range files {
		if f.name == "Chart.yaml" {
			files[i].content = chartVersions.ReplaceAll(f.content, []byte(`${1}: "`+r.Version+`"`))
		}
		files[i].name = name + "/" + f.name
	}
	return r.write(name+"-"+r.Version+".tgz", tarGzip, files)
}

func (r *release) compile(main, platform string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "rollcall-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	goos, goarch, _ := strings.Cut(platform, "/")
	binary := filepath.Join(dir, "binary")
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-o", binary,
		"-ldflags=-s -w -X github.com/rollcall/rollcall/shared/model/version.release=v"+r.Version, "./"+main)
	// Without the workspace, what only the tests require cannot move a dependency's version.
	cmd.Env = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0", "GOWORK=off")
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("compiling %s for %s: %w", main, platform, err)
	}
	return os.ReadFile(binary)
}

func (r *release) write(name string, pack func([]file) ([]byte, error), files []file) error {
	archive, err := pack(files)
	if err != nil {
		return err
	}
	path := filepath.Join(r.Out, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	fmt.Printf("%s (%.1f MB)\n", path, float64(len(archive))/1e6)
	return os.WriteFile(path, archive, 0o644)
}

// checksums covers every archive in the folder, so that it stays true when targets are built one by one.
func (r *release) checksums() error {
	var list strings.Builder
	out := os.DirFS(r.Out)
	err := fs.WalkDir(out, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".gz", ".tgz", ".tar", ".zip"}, filepath.Ext(name)) {
			return err
		}
		content, err := fs.ReadFile(out, name)
		fmt.Fprintf(&list, "%x  %s\n", sha256.Sum256(content), name)
		return err
	})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(r.Out, checksumsFile), []byte(list.String()), 0o644)
}
