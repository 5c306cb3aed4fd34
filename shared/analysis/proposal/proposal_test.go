package proposal

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

func cart() *snapshot.Workload {
	return &snapshot.Workload{Kind: "Deployment", Name: "cart", Replicas: new(2), Template: snapshot.PodTemplate{Containers: []snapshot.Container{{
		Name: "app", Image: "cart:1", Resources: snapshot.Resources{MemoryRequest: 128 << 20, MemoryLimit: 256 << 20},
		Env: []snapshot.Setting{{Name: "URL", From: "ConfigMap/cart/url"}},
	}}}}
}

func container(fields string) string {
	return "spec: {template: {spec: {containers: [{" + fields + "}]}}}"
}

func check(yaml string) (Instance, error) {
	patch, err := ParsePatch("Deployment", query.Marshal(yaml))
	if err != nil {
		return Instance{}, err
	}
	return patch.Check("eu", cart())
}

func TestAPatchBecomesADiffOrIsRefused(t *testing.T) {
	for patch, want := range map[string]string{
		"spec: {replicas: 3}":        "[{spec.replicas 2 3 false}]",
		"spec: {replicas: 2}":        "[]",
		"spec: {minReadySeconds: 5}": "[{spec.minReadySeconds  5 true}]",
		container("name: app, resources: {limits: {memory: 0.5Gi}}"): "limits.memory 256Mi 512Mi false}]",

		"spec: {replica: 3}":                                         "does not fit a Deployment",
		"spec: {replicas: -1}":                                       "cannot be negative",
		"spec: {selector: {matchLabels: {a: b}}}":                    "cannot be changed",
		"spec: {strategy: {type: Rolling}}":                          "is one of",
		"metadata: {name: till}":                                     "in eu it is cart",
		container("name: ap, image: 'cart:2'"):                       "no such container",
		container("name: app, resources: {requests: {memory: 1Gi}}"): "above its limit of 256Mi",
		container("name: app, env: [{name: URL, value: x}]"):         "cannot have both",
		container("name: app, env: [{name: DB_PASSWORD, value: x}]"): "looks like a secret",
	} {
		instance, err := check(patch)
		got := fmt.Sprint(instance.Changes)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: %s, want %s", patch, got, want)
		}
	}
}

func TestStateFollowsTheWorkload(t *testing.T) {
	instance, err := check(container("name: app, image: 'cart:2'"))
	if err != nil {
		t.Fatal(err)
	}
	for image, want := range map[string]State{"cart:1": Open, "cart:2": Applied, "cart:3": Outdated} {
		now := cart()
		now.Template.Containers[0].Image, now.Replicas = image, new(9)
		if got := instance.StateIn(now); got != want {
			t.Errorf("with %s it is %s, want %s", image, got, want)
		}
	}
	if got := instance.StateIn(nil); got != Outdated {
		t.Errorf("with the workload gone it is %s", got)
	}
}

func TestNoSecretIsProposed(t *testing.T) {
	probe := func(command string) string {
		return container("name: app, livenessProbe: {exec: {command: [" + command + "]}}")
	}
	for patch, refused := range map[string]bool{
		probe("mysqladmin, ping, -phunter2"):                                                                     true,
		probe("redis-cli, -a, hunter2, ping"):                                                                    true,
		probe("sh, -c, 'REDIS_AUTH=hunter2 check'"):                                                              true,
		"spec: {template: {metadata: {labels: {creds: hunter}}}}":                                                true,
		"metadata: {labels: {ghp_" + strings.Repeat("Ab1", 12) + ": a}}":                                         true,
		probe("sh, -c, 'redis-cli -a $PASSWORD ping'"):                                                           false,
		container("name: app, image: 'token:stable'"):                                                            false,
		container("name: app, env: [{name: DB_PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}]"): false,
	} {
		if _, err := check(patch); (err != nil) != refused || refused && !strings.Contains(err.Error(), "looks like a secret") {
			t.Errorf("%s: %v", patch, err)
		}
	}
}

func TestAReasonAtItsLimit(t *testing.T) {
	for _, length := range []int{MaxReasonBytes, MaxReasonBytes + 1} {
		_, err := DecodeRequest(fmt.Appendf(nil, `{"id":"cart","patch":{"spec":{"replicas":1}},"reason":%q}`, strings.Repeat("x", length)))
		if (err != nil) != (length > MaxReasonBytes) {
			t.Errorf("%d bytes: %v", length, err)
		}
	}
}
