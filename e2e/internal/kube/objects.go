package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// Path is where an object is served. With no name it is the collection's path.
func Path(apiVersion, kind, namespace, name string) string {
	root := "/apis"
	if apiVersion == "v1" {
		root = "/api"
	}
	if namespace != "" {
		namespace = "namespaces/" + namespace
	}
	plural := strings.ToLower(kind)
	switch {
	case strings.HasSuffix(plural, "s"):
		plural += "e"
	case strings.HasSuffix(plural, "y"):
		plural = strings.TrimSuffix(plural, "y") + "ie"
	}
	return path.Join(root, apiVersion, namespace, plural+"s", name)
}

// Create makes the objects of some YAML or JSON documents, in order and with their status.
// An object may be given a made-up uid, which later ones can then name as their owner's.
func (c *Cluster) Create(t testing.TB, documents string) {
	t.Helper()
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(documents))
	for {
		var object unstructured.Unstructured
		err := decoder.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			return
		}
		if err == nil && object.Object != nil {
			err = c.create(context.Background(), &object)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

// creationWave orders kinds so that an object's namespace, definition, account and owner exist before it.
var creationWave = map[string]int{
	"Namespace": -2, "CustomResourceDefinition": -2, "ServiceAccount": -1,
	"ReplicaSet": 1, "Job": 1, "Pod": 2, "Event": 3, "Application": 3, "Kustomization": 3, "HelmRelease": 3,
}

// Load makes the objects of a dump, several at a time.
func (c *Cluster) Load(ctx context.Context, objects []unstructured.Unstructured) error {
	for wave := -2; wave <= 3; wave++ {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(8)
		for i := range objects {
			if creationWave[objects[i].GetKind()] == wave {
				group.Go(func() error { return c.create(ctx, &objects[i]) })
			}
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) create(ctx context.Context, original *unstructured.Unstructured) error {
	object := original.DeepCopy()
	for _, assigned := range []string{"uid", "resourceVersion", "creationTimestamp", "generation", "managedFields"} {
		unstructured.RemoveNestedField(object.Object, "metadata", assigned)
	}
	if object.GetKind() == "Job" { // The server derives these from the uid that it assigns.
		unstructured.RemoveNestedField(object.Object, "spec", "selector")
		unstructured.RemoveNestedField(object.Object, "spec", "template", "metadata", "labels", "batch.kubernetes.io/controller-uid")
	}
	body, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	collection := Path(object.GetAPIVersion(), object.GetKind(), object.GetNamespace(), "")
	own := collection + "/" + object.GetName()
	method, target := http.MethodPost, collection
	if object.GetKind() == "Namespace" && (object.GetName() == "kube-system" || object.GetName() == "default") {
		method, target = http.MethodPut, own
	}
	reply, err := c.callWhenServed(ctx, method, target+"?fieldValidation=Strict", json.RawMessage(c.uids.translate(body)))
	if err != nil {
		return err
	}
	var created unstructured.Unstructured
	if err := created.UnmarshalJSON(reply); err != nil {
		return err
	}
	if original.GetUID() != "" {
		c.uids.Store(string(original.GetUID()), string(created.GetUID()))
	}
	status, hasStatus := object.Object["status"]
	// A custom resource with no status subresource keeps the status that it is created with.
	if !hasStatus || keepsStatusOnCreate[object.GetKind()] || reflect.DeepEqual(status, created.Object["status"]) {
		return nil
	}
	created.Object["status"] = status
	_, err = c.call(ctx, http.MethodPut, own+"/status", &created)
	return err
}

var keepsStatusOnCreate = map[string]bool{"Namespace": true, "Node": true, "Application": true}

// callWhenServed waits out the moment between a definition's creation and its first being served.
func (c *Cluster) callWhenServed(ctx context.Context, method, path string, body any) ([]byte, error) {
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(100 * time.Millisecond) {
		status, reply, err := c.Request(ctx, c.AdminToken, method, path, body)
		switch {
		case err != nil || status < http.StatusMultipleChoices:
			return reply, err
		case status != http.StatusNotFound || time.Now().After(deadline):
			return nil, fmt.Errorf("%s: %s %s: %d %.600s", c.Name, method, path, status, reply)
		}
	}
}

// assignedUIDs maps the uids written in test objects to the ones that the server gave them.
type assignedUIDs struct{ sync.Map }

var uidField = regexp.MustCompile(`uid":"[^"]+`)

func (u *assignedUIDs) translate(body []byte) []byte {
	const prefix = `uid":"`
	return uidField.ReplaceAllFunc(body, func(match []byte) []byte {
		if assigned, ok := u.Load(string(match[len(prefix):])); ok {
			return []byte(prefix + assigned.(string))
		}
		return match
	})
}
