package main

import (
	"encoding/json"
	"encoding/pem"
	"errors"
	"strings"

	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	oci "github.com/opencontainers/image-spec/specs-go/v1"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

const (
	collectorName = "rollcall-collector"
	serverName    = "rollcall"
	// imageUser is a number, because Kubernetes cannot check runAsNonRoot against a name.
	imageUser = "65532:65532"
)

var schemaVersion = specs.Versioned{SchemaVersion: 2}

// image writes an OCI layout as a tar: one program and the public authorities, and nothing else.
func (r *release) image(name string) error {
	var blobs layout
	var manifests []oci.Descriptor
	for _, platform := range r.Platforms {
		architecture, linux := strings.CutPrefix(platform, "linux/")
		if !linux {
			continue
		}
		binary, err := r.compile("cmd/"+name, platform)
		if err != nil {
			return err
		}
		manifest, err := blobs.addImage(name, binary, oci.Platform{OS: "linux", Architecture: architecture}, r.Version)
		if err != nil {
			return err
		}
		manifests = append(manifests, manifest)
	}
	if len(manifests) == 0 {
		return errors.New("--platforms names none for Linux")
	}
	tagged := blobs.add(oci.MediaTypeImageIndex, encode(oci.Index{Versioned: schemaVersion, MediaType: oci.MediaTypeImageIndex, Manifests: manifests}))
	tagged.Annotations = map[string]string{oci.AnnotationRefName: r.Version}
	return r.write(name+"_"+r.Version+"_oci.tar", tarred, append([]file{
		{oci.ImageLayoutFile, encode(oci.ImageLayout{Version: oci.ImageLayoutVersion}), readable},
		{oci.ImageIndexFile, encode(oci.Index{Versioned: schemaVersion, MediaType: oci.MediaTypeImageIndex, Manifests: []oci.Descriptor{tagged}}), readable},
	}, blobs...))
}

// layout is the blobs of an OCI layout.
type layout []file

func (l *layout) add(mediaType string, content []byte) oci.Descriptor {
	sum := digest.FromBytes(content)
	*l = append(*l, file{"blobs/sha256/" + sum.Encoded(), content, readable})
	return oci.Descriptor{MediaType: mediaType, Digest: sum, Size: int64(len(content))}
}

func (l *layout) addImage(name string, binary []byte, platform oci.Platform, version string) (oci.Descriptor, error) {
	layer, err := tarred([]file{
		{"etc/", nil, executable}, {"etc/ssl/", nil, executable}, {"etc/ssl/certs/", nil, executable},
		{"etc/ssl/certs/ca-certificates.crt", publicAuthorities(), readable},
		{name, binary, executable},
	})
	if err != nil {
		return oci.Descriptor{}, err
	}
	compressed, err := gzipped(layer)
	if err != nil {
		return oci.Descriptor{}, err
	}
	config := oci.Image{
		Created:  &fileTime,
		Platform: platform,
		Config: oci.ImageConfig{
			User: imageUser, Entrypoint: []string{"/" + name},
			Labels: map[string]string{oci.AnnotationTitle: name, oci.AnnotationVersion: version},
		},
		RootFS: oci.RootFS{Type: "layers", DiffIDs: []digest.Digest{digest.FromBytes(layer)}},
	}
	manifest := l.add(oci.MediaTypeImageManifest, encode(oci.Manifest{
		Versioned: schemaVersion, MediaType: oci.MediaTypeImageManifest,
		Config: l.add(oci.MediaTypeImageConfig, encode(config)),
		Layers: []oci.Descriptor{l.add(oci.MediaTypeImageLayerGzip, compressed)},
	}))
	manifest.Platform = &platform
	return manifest, nil
}

// publicAuthorities is Mozilla's list, less those whose trust has a limit that PEM cannot state.
func publicAuthorities() (certificates []byte) {
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			certificates = append(certificates, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return certificates
}

func encode(document any) []byte {
	encoded, _ := json.Marshal(document) // The specification's types always encode.
	return encoded
}
