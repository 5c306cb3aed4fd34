package history_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// cluster is a live collector with a server behind it. It keeps the objects as an API server would, for the collector's next start.
type cluster struct {
	*testing.T
	*catalogtest.Fleet
	objects map[string][]byte
	// inventory is nil while the collector is down.
	inventory *collector.Inventory
	// slow is how far the collector's clock and the cluster's are behind the server's.
	slow time.Duration
}

// newCluster has pushed its first snapshot.
func newCluster(t *testing.T, documents ...string) *cluster {
	return newSlowCluster(t, 0, documents...)
}

func newSlowCluster(t *testing.T, slow time.Duration, documents ...string) *cluster {
	c := &cluster{T: t, Fleet: catalogtest.New(t), objects: map[string][]byte{}, slow: slow}
	c.apply(documents...)
	c.start()
	c.push()
	return c
}

func (c *cluster) clock() time.Time { return c.Now.Add(-c.slow) }

func (c *cluster) start() {
	c.inventory = collector.NewInventory(collector.Options{Cluster: "prod", Now: c.clock})
	for _, kind := range kinds.All {
		c.list(kind.Kind)
	}
}

func (c *cluster) list(kind string) {
	listing := c.inventory.Replace(kinds.Find("", kind), "")
	for id, raw := range c.objects {
		if strings.HasPrefix(id, kind+"/") {
			c.must(listing.Put(raw))
		}
	}
	listing.Commit()
}

func (c *cluster) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

var age = regexp.MustCompile(`<-\w+>`)

// apply writes objects, in which <-5m> is a time before now, and lets ten seconds pass.
func (c *cluster) apply(documents ...string) {
	c.Helper()
	for _, document := range documents {
		raw, err := yaml.YAMLToJSON([]byte(age.ReplaceAllStringFunc(document, func(match string) string {
			offset, err := time.ParseDuration(strings.Trim(match, "<>"))
			c.must(err)
			return `"` + c.clock().Add(offset).Format(time.RFC3339) + `"`
		})))
		c.must(err)
		var header struct {
			Kind     string
			Metadata struct{ Name string }
		}
		c.must(json.Unmarshal(raw, &header))
		if c.objects[header.Kind+"/"+header.Metadata.Name] = raw; c.inventory != nil {
			c.must(c.inventory.Put(kinds.Find("", header.Kind), raw))
		}
	}
	c.Now = c.Now.Add(10 * time.Second)
}

func (c *cluster) remove(id string) {
	delete(c.objects, id)
	if kind, name, _ := strings.Cut(id, "/"); c.inventory != nil {
		c.inventory.Delete(kinds.Find("", kind), "shop", name)
	}
}

// pushUnacknowledged sends a snapshot a minute later, whose answer is lost.
func (c *cluster) pushUnacknowledged() *snapshot.Snapshot {
	c.Helper()
	c.Now = c.Now.Add(time.Minute)
	snap := c.inventory.Snapshot(c.clock())
	if sent, _ := json.Marshal(snap); strings.Contains(string(sent), "planted") {
		c.Errorf("a secret left in %s", sent)
	}
	c.Push(snap)
	c.Now = c.Now.Add(time.Second)
	return snap
}

func (c *cluster) push() {
	c.Helper()
	c.inventory.Acknowledge(c.pushUnacknowledged())
}

// expect takes the changes that a filter finds, each as "time name field subject from>to by", in any order.
func (c *cluster) expect(filter string, want ...string) {
	c.Helper()
	reply := c.Ask(`{"from":"change","filter":"` + filter + `"}`)
	var listing struct {
		Rows []struct {
			Time                               time.Time
			Name, Field, Subject, From, To, By string
		}
	}
	c.must(json.Unmarshal([]byte(reply), &listing))
	var got []string
	for _, r := range listing.Rows {
		line := fmt.Sprintf("%s %s %s %s %s>%s %s", r.Time.Format(time.TimeOnly), r.Name, r.Field, r.Subject, r.From, r.To, r.By)
		got = append(got, strings.Join(strings.Fields(line), " "))
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) || strings.Contains(reply, "planted") || strings.Contains(reply, `"error"`) {
		c.Errorf("the changes are\n%s\nwant\n%s\nin %s", strings.Join(got, "\n"), strings.Join(want, "\n"), reply)
	}
}

func (c *cluster) replyHas(arguments string, parts ...string) {
	c.Helper()
	reply := c.Ask(arguments)
	for _, part := range parts {
		if text, absent := strings.CutPrefix(part, "!"); strings.Contains(reply, text) == absent {
			c.Errorf("%s fails on %s: %s", arguments, part, reply)
		}
	}
}

// object was made long ago. Its writes are entries of managedFields.
func object(kind, name, fields string, writes ...string) string {
	return fmt.Sprintf("{kind: %s, metadata: {namespace: shop, name: %s, creationTimestamp: '2026-01-01T00:00:00Z', managedFields: [%s]}, %s}",
		kind, name, strings.Join(writes, ", "), fields)
}

// wrote says that a manager has just set a field, and has it all to itself.
func wrote(manager string, path ...string) string {
	fields := "{}"
	for _, name := range slices.Backward(path) {
		fields = fmt.Sprintf("{'f:%s': %s}", name, fields)
	}
	return fmt.Sprintf("{manager: %s, operation: Update, time: <-0s>, fieldsV1: %s}", manager, fields)
}

func scaledBy(manager string) string {
	return "{manager: " + manager + ", operation: Update, subresource: scale, fieldsV1: {'f:spec': {'f:replicas': {}}}}"
}

func service(targetPort int, writes ...string) string {
	return object("Service", "cart", fmt.Sprintf("spec: {selector: {app: web}, ports: [{name: http, port: 80, targetPort: %d}]}", targetPort), writes...)
}

func secret(password string, writes ...string) string {
	return object("Secret", "keys", "stringData: {password: "+password+"}", writes...)
}

func configMap(level string, writes ...string) string {
	return object("ConfigMap", "settings", "data: {LOG: "+level+"}", writes...)
}

func web(replicas int, image string, writes ...string) string {
	return object("Deployment", "web", fmt.Sprintf(`spec: {replicas: %d, template: {metadata: {labels: {app: web}}, spec: {containers: [
		{name: app, image: '%s', envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: keys}}]}]}}},
		status: {replicas: %[1]d, updatedReplicas: %[1]d, readyReplicas: %[1]d, availableReplicas: %[1]d}`, replicas, image), writes...)
}

func shop() []string {
	return []string{web(2, "web:1"), service(5000), secret("planted-one"), configMap("info")}
}
