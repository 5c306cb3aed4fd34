// Package runc starts a pod's container from an OCI archive, as a kubelet would, with runc.
// The container shares the test's network.
package runc

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	oci "github.com/opencontainers/image-spec/specs-go/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rollcall/rollcall/e2e/internal/rig"
)

// config is the part of the OCI runtime specification that a pod needs. With no capabilities listed, it has none.
type config struct {
	Version string `json:"ociVersion"`
	Root    struct {
		Path     string `json:"path"`
		Readonly bool   `json:"readonly"`
	} `json:"root"`
	Process struct {
		User struct {
			UID int64 `json:"uid"`
			GID int64 `json:"gid"`
		} `json:"user"`
		Args            []string `json:"args"`
		Env             []string `json:"env"`
		Cwd             string   `json:"cwd"`
		Capabilities    struct{} `json:"capabilities"`
		NoNewPrivileges bool     `json:"noNewPrivileges"`
	} `json:"process"`
	Mounts []mount `json:"mounts"`
	Linux  struct {
		Namespaces  []namespace `json:"namespaces"`
		UIDMappings []idMapping `json:"uidMappings"`
		GIDMappings []idMapping `json:"gidMappings"`
	} `json:"linux"`
}

type mount struct {
	Destination string   `json:"destination"`
	Type        string   `json:"type"`
	Source      string   `json:"source"`
	Options     []string `json:"options,omitempty"`
}

type namespace struct {
	Type string `json:"type"`
}

type idMapping struct {
	ContainerID int64 `json:"containerID"`
	HostID      int64 `json:"hostID"`
	Size        int   `json:"size"`
}

// Container is a running one.
type Container struct {
	*rig.Process
	runc []string
	id   string
}

// Start runs a pod's one container. Volumes are folders by name, and one that is left out is empty.
func Start(t *testing.T, archive string, pod corev1.PodSpec, volumes map[string]string) *Container {
	t.Helper()
	if os.Geteuid() != 0 {
		rig.Missing(t, "the right to run a container as another user (root)")
	}
	container := pod.Containers[0]
	image, root := unpack(t, archive)
	c := config{Version: "1.0.2"}
	c.Root.Path, c.Root.Readonly = root, *container.SecurityContext.ReadOnlyRootFilesystem
	c.Process.Cwd, c.Process.Args = "/", slices.Concat(image.Entrypoint, container.Args)
	c.Process.NoNewPrivileges = !*container.SecurityContext.AllowPrivilegeEscalation
	c.Process.User.UID, c.Process.User.GID = *pod.SecurityContext.RunAsUser, *pod.SecurityContext.RunAsGroup
	for _, variable := range container.Env {
		if from := variable.ValueFrom; from != nil && from.ResourceFieldRef != nil && from.ResourceFieldRef.Resource == "limits.memory" {
			variable.Value = fmt.Sprint(container.Resources.Limits.Memory().Value())
		}
		c.Process.Env = append(c.Process.Env, variable.Name+"="+variable.Value)
	}
	c.Mounts = []mount{{Destination: "/proc", Type: "proc", Source: "proc"}, {Destination: "/dev", Type: "tmpfs", Source: "tmpfs"}}
	for _, volume := range container.VolumeMounts {
		bound := mount{Destination: volume.MountPath, Type: "bind", Source: volumes[volume.Name], Options: []string{"bind"}}
		if bound.Source == "" {
			bound.Source = t.TempDir()
		}
		if volume.ReadOnly {
			bound.Options = append(bound.Options, "ro")
		} else if err := errors.Join(os.Chown(bound.Source, 0, int(*pod.SecurityContext.FSGroup)), os.Chmod(bound.Source, 0o770)); err != nil {
			t.Fatal(err)
		}
		c.Mounts = append(c.Mounts, bound)
	}
	c.Linux.Namespaces = []namespace{{"user"}, {"mount"}, {"pid"}, {"ipc"}, {"uts"}}
	c.Linux.UIDMappings = []idMapping{{0, 0, 1}, {c.Process.User.UID, c.Process.User.UID, 1}}
	c.Linux.GIDMappings = []idMapping{{0, 0, 1}, {c.Process.User.GID, c.Process.User.GID, 1}}

	encoded, err := json.Marshal(c)
	if err != nil {
		t.Fatal(err)
	}
	bundle := filepath.Dir(rig.File(t, "config.json", string(encoded)))
	started := &Container{runc: []string{rig.Program(t, "runc"), "--root", t.TempDir(), "--rootless", "true"}, id: "rollcall-test-" + rand.Text()}
	started.Process = rig.Start(t, started.command("run", "--bundle", bundle, started.id))
	// The container is in a session of its own, so ending runc would leave it running.
	t.Cleanup(func() { rig.Try(t, started.command("delete", "--force", started.id)) })
	return started
}

// Exec is the command that kubectl exec would run.
func (c *Container) Exec(args ...string) *exec.Cmd {
	return c.command(append([]string{"exec", c.id}, args...)...)
}

func (c *Container) command(args ...string) *exec.Cmd {
	return exec.Command(c.runc[0], slices.Concat(c.runc[1:], args)...)
}

// unpack gives the settings and the root folder of an archive's first image.
func unpack(t *testing.T, archive string) (oci.ImageConfig, string) {
	layout, root := t.TempDir(), t.TempDir()
	rig.Run(t, exec.Command(rig.Program(t, "tar"), "-xf", archive, "-C", layout))
	blob := func(d oci.Descriptor) string { return filepath.Join(layout, "blobs", "sha256", d.Digest.Encoded()) }
	tagged := rig.ReadJSON[oci.Index](t, filepath.Join(layout, oci.ImageIndexFile)).Manifests[0]
	manifest := rig.ReadJSON[oci.Manifest](t, blob(rig.ReadJSON[oci.Index](t, blob(tagged)).Manifests[0]))
	for _, layer := range manifest.Layers {
		rig.Run(t, exec.Command(rig.Program(t, "tar"), "-xf", blob(layer), "-C", root))
	}
	return rig.ReadJSON[oci.Image](t, blob(manifest.Config)).Config, root
}
