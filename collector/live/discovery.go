package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

var (
	// errNotServed says that a cluster does not have a kind, which is normal for a custom resource.
	errNotServed  = errors.New("the cluster does not serve this kind")
	errStaleGroup = errors.New("the API server cannot reach the extension that serves it")
)

// aggregatedDiscovery asks for every group's resources in one reply. Servers before 1.27 give only the groups.
const aggregatedDiscovery = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList," +
	"application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json"

// groupDocumentLife is how many times longer a single group's document is kept, since there may be hundreds.
const groupDocumentLife = 15

// discovery tells what is served, and where. A list's own answer cannot: a login with narrow
// rights is forbidden even the kinds that do not exist. client-go's discovery client would link
// the Go types of every API, which nothing else here needs.
type discovery struct {
	client *client
	// fresh is how long an answer is shared among those who ask.
	fresh time.Duration

	mu        sync.Mutex
	documents map[string]*discoveryDocument
}

// discoveryDocument is the list of all groups, in either form, or of one group version's resources.
type discoveryDocument struct {
	Groups    []apiGroup    `json:"groups"`
	Items     []apiGroup    `json:"items"`
	Resources []apiResource `json:"resources"`

	etag    string
	expires time.Time
	err     error
}

type apiGroup struct {
	Name     string `json:"name"`
	Metadata struct {
		Name string `json:"name"`
	} `json:"metadata"`
	// Versions has the preferred one first.
	Versions []apiVersion `json:"versions"`
}

type apiVersion struct {
	Version string `json:"version"`
	// Freshness and Resources are in the aggregated form only.
	Freshness string        `json:"freshness"`
	Resources []apiResource `json:"resources"`
}

// apiResource has the fields of a group's own document, and then those of the aggregated form.
type apiResource struct {
	Name       string   `json:"name"`
	Kind       string   `json:"kind"`
	Namespaced bool     `json:"namespaced"`
	Verbs      []string `json:"verbs"`

	Resource     string `json:"resource"`
	Scope        string `json:"scope"`
	ResponseKind struct {
		Kind string `json:"kind"`
	} `json:"responseKind"`
}

// normalize copies the aggregated form's fields to the others.
func (d *discoveryDocument) normalize() {
	for _, group := range d.Items {
		group.Name = group.Metadata.Name
		d.Groups = append(d.Groups, group)
		for _, version := range group.Versions {
			for i, r := range version.Resources {
				version.Resources[i] = apiResource{Name: r.Resource, Kind: r.ResponseKind.Kind, Namespaced: r.Scope == "Namespaced", Verbs: r.Verbs}
			}
		}
	}
	d.Items = nil
}

func newDiscovery(c *client, fresh time.Duration) *discovery {
	return &discovery{client: c, fresh: fresh, documents: map[string]*discoveryDocument{}}
}

func groupPath(group, version string) string {
	if group == "" {
		return path.Join("/api", version)
	}
	return path.Join("/apis", group, version)
}

// collection is the path of a kind's objects in one namespace, or in all.
func (d *discovery) collection(ctx context.Context, kind *kinds.Kind, namespace string) (string, error) {
	version, err := d.version(ctx, kind)
	if err != nil {
		return "", err
	}
	root := groupPath(kind.Group, version)
	if namespace != "" {
		root = path.Join(root, "namespaces", namespace)
	}
	return path.Join(root, kind.Resource), nil
}

func (d *discovery) version(ctx context.Context, kind *kinds.Kind) (string, error) {
	if kind.Group == "" || !kind.Optional && len(kind.Versions) == 1 {
		return kind.Versions[0], nil
	}
	all := d.document(ctx, "/apis", d.fresh)
	if statusOf(all.err) == http.StatusForbidden {
		return kind.Versions[0], nil
	}
	if all.err != nil {
		return "", all.err
	}
	var offered []apiVersion
	if i := slices.IndexFunc(all.Groups, func(group apiGroup) bool { return group.Name == kind.Group }); i >= 0 {
		offered = slices.Clone(all.Groups[i].Versions)
	}
	// The versions that the descriptor understands come first, in its order.
	rank := func(v apiVersion) int {
		if i := slices.Index(kind.Versions, v.Version); i >= 0 {
			return i
		}
		return len(kind.Versions)
	}
	slices.SortStableFunc(offered, func(a, b apiVersion) int { return rank(a) - rank(b) })
	for _, version := range offered {
		resources, err := d.resources(ctx, kind.Group, version)
		switch {
		case err != nil:
			return "", err
		case !slices.ContainsFunc(resources, func(r apiResource) bool { return r.Name == kind.Resource }):
		case kind.Generic || slices.Contains(kind.Versions, version.Version):
			return version.Version, nil
		default:
			return "", fmt.Errorf("served as %s/%s, which this collector does not understand", kind.Group, version.Version)
		}
	}
	if !kind.Optional { // Let the list decide: a proxy may leave a built-in group out of discovery.
		return kind.Versions[0], nil
	}
	return "", errNotServed
}

func (d *discovery) resources(ctx context.Context, group string, version apiVersion) ([]apiResource, error) {
	switch version.Freshness {
	case "Current":
		return version.Resources, nil
	case "Stale":
		return nil, errStaleGroup
	}
	document := d.document(ctx, groupPath(group, version.Version), groupDocumentLife*d.fresh)
	if statusOf(document.err) == http.StatusNotFound {
		return nil, nil
	}
	return document.Resources, document.err
}

// undescribed lists the kinds that can be listed and have no descriptor, each in its preferred
// version, and the groups whose kinds cannot be told. "" stands for any group.
func (d *discovery) undescribed(ctx context.Context) (found []*kinds.Kind, unknown map[string]error) {
	all := d.document(ctx, "/apis", d.fresh)
	if all.err != nil {
		return nil, map[string]error{"": all.err}
	}
	unknown = map[string]error{}
	seen := map[snapshot.GroupKind]bool{}
	for _, group := range append([]apiGroup{{Versions: []apiVersion{{Version: "v1"}}}}, all.Groups...) {
		// These hold readings and no objects, and are the extensions that are most often down.
		if strings.HasSuffix(group.Name, "metrics.k8s.io") {
			continue
		}
		for _, version := range group.Versions {
			resources, err := d.resources(ctx, group.Name, version)
			if err != nil {
				unknown[group.Name] = err
			}
			for _, r := range resources {
				name := snapshot.GroupKind{Group: group.Name, Kind: r.Kind}
				if seen[name] || r.Kind == "" || strings.Contains(r.Name, "/") || !slices.Contains(r.Verbs, "list") {
					continue
				}
				seen[name] = true
				if kind := kinds.Generic(name, r.Name, version.Version, !r.Namespaced); kind.Generic && !kind.Unwatched {
					found = append(found, kind)
				}
			}
		}
	}
	return found, unknown
}

func (d *discovery) document(ctx context.Context, path string, life time.Duration) *discoveryDocument {
	d.mu.Lock()
	defer d.mu.Unlock()
	held := d.documents[path]
	if held != nil && time.Now().Before(held.expires) {
		return held
	}
	header := http.Header{"Accept": {aggregatedDiscovery}}
	if held != nil && held.etag != "" {
		header.Set("If-None-Match", held.etag)
	}
	document, err := d.fetch(ctx, path, header)
	if held != nil && statusOf(err) == http.StatusNotModified {
		document = held
	} else if err != nil {
		document, life = &discoveryDocument{err: err}, d.fresh
	}
	document.expires = time.Now().Add(life)
	d.documents[path] = document
	return document
}

func (d *discovery) fetch(ctx context.Context, path string, header http.Header) (*discoveryDocument, error) {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	response, err := d.client.send(ctx, path, nil, header)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	document := &discoveryDocument{etag: response.Header.Get("ETag")}
	if err := json.NewDecoder(response.Body).Decode(document); err != nil {
		return nil, fmt.Errorf("reading the answer to %s: %w", path, err)
	}
	document.normalize()
	return document, nil
}
