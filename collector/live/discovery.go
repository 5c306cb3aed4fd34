package live

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/rollcall/rollcall/collector/kinds"
)

// errNotServed says that a cluster does not have a kind, which is normal for a custom resource.
var errNotServed = errors.New("the cluster does not serve this kind")

// discovery tells where a kind is served. A list's own answer cannot: a login with narrow rights
// is forbidden even the kinds that do not exist.
type discovery struct {
	client *client
	// fresh is how long an answer is shared among those who ask.
	fresh time.Duration

	mu        sync.Mutex
	documents map[string]*discoveryDocument
}

// discoveryDocument is the list of all groups, or of one group version's resources.
type discoveryDocument struct {
	Groups []struct {
		Name     string `json:"name"`
		Versions []struct {
			Version string `json:"version"`
		} `json:"versions"`
	} `json:"groups"`
	Resources []discoveredResource `json:"resources"`

	readAt time.Time
	err    error
}

type discoveredResource struct {
	Name string `json:"name"`
}

func newDiscovery(c *client, fresh time.Duration) *discovery {
	return &discovery{client: c, fresh: fresh, documents: map[string]*discoveryDocument{}}
}

// collection is the path of a kind's objects in one namespace, or in all.
func (d *discovery) collection(ctx context.Context, kind *kinds.Kind, namespace string) (string, error) {
	root := "/api/v1"
	if kind.Group != "" {
		version, err := d.version(ctx, kind)
		if err != nil {
			return "", err
		}
		root = path.Join("/apis", kind.Group, version)
	}
	if namespace != "" {
		root = path.Join(root, "namespaces", namespace)
	}
	return path.Join(root, kind.Resource), nil
}

func (d *discovery) version(ctx context.Context, kind *kinds.Kind) (string, error) {
	if !kind.Optional && len(kind.Versions) == 1 {
		return kind.Versions[0], nil
	}
	offered, err := d.groupVersions(ctx, kind.Group)
	if statusOf(err) == http.StatusForbidden {
		return kind.Versions[0], nil
	}
	if err != nil {
		return "", err
	}
	for _, version := range slices.Concat(kind.Versions, offered) {
		if !slices.Contains(offered, version) {
			continue
		}
		resources := d.document(ctx, path.Join("/apis", kind.Group, version))
		switch {
		case resources.err != nil && statusOf(resources.err) != http.StatusNotFound:
			return "", resources.err
		case !slices.Contains(resources.Resources, discoveredResource{kind.Resource}):
		case slices.Contains(kind.Versions, version):
			return version, nil
		default:
			return "", fmt.Errorf("served as %s/%s, which this collector does not understand", kind.Group, version)
		}
	}
	if !kind.Optional { // Let the list decide: a proxy may leave a built-in group out of discovery.
		return kind.Versions[0], nil
	}
	return "", errNotServed
}

func (d *discovery) groupVersions(ctx context.Context, name string) (versions []string, err error) {
	all := d.document(ctx, "/apis")
	for _, group := range all.Groups {
		if group.Name == name {
			for _, version := range group.Versions {
				versions = append(versions, version.Version)
			}
		}
	}
	return versions, all.err
}

func (d *discovery) document(ctx context.Context, path string) *discoveryDocument {
	d.mu.Lock()
	defer d.mu.Unlock()
	document := d.documents[path]
	if document == nil || time.Since(document.readAt) > d.fresh {
		document = &discoveryDocument{}
		document.err = d.client.get(ctx, path, nil, document)
		document.readAt = time.Now()
		d.documents[path] = document
	}
	return document
}
