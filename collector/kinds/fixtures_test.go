package kinds_test

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/dump"
	"github.com/rollcall/rollcall/collector/internal/sample"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// fixture is one entry of a file in testdata: some objects, and what a snapshot of them says.
//
// Objects are in the namespace shop unless they say otherwise, where "" is none. A time is written
// as <-5m>, and <certificate -5m> is a certificate of 90 days that ends then.
type fixture struct {
	Name    string
	Objects []map[string]any
	// Alone leaves out the object that tells the time.
	Alone bool
	// Want maps "Kind/name", or "connected Kind/name", to "Status Reason: part of the message", "no status" or "absent".
	Want map[string]string
	// Facts maps "Kind/name fact" to its value. The function factsOf lists them.
	Facts map[string]string
	// Edges must be there, and NoEdges must not, as the function spell writes them.
	Edges   []string
	NoEdges []string `yaml:"noEdges"`
}

func TestFixtures(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.yaml")
	if len(files) == 0 {
		t.Fatal("no fixtures")
	}
	for _, file := range files {
		for _, f := range readFixtures(t, file) {
			t.Run(strings.TrimSuffix(filepath.Base(file), ".yaml")+"/"+f.Name, f.check)
		}
	}
}

var certificateMark = regexp.MustCompile(`<certificate (\S+)>`)

func readFixtures(t *testing.T, file string) []fixture {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	filled := certificateMark.ReplaceAllStringFunc(sample.Dated(string(text)), func(mark string) string {
		return certificate(t, certificateMark.FindStringSubmatch(mark)[1])
	})
	decoder := yaml.NewDecoder(strings.NewReader(filled))
	decoder.KnownFields(true)
	var fixtures []fixture
	if err := decoder.Decode(&fixtures); err != nil {
		t.Fatalf("%s: %v", file, err)
	}
	return fixtures
}

func certificate(t *testing.T, offset string) string {
	left, err := time.ParseDuration(offset)
	if err != nil {
		t.Fatal(err)
	}
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{NotBefore: sample.Now.Add(left).AddDate(0, 0, -90), NotAfter: sample.Now.Add(left)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

func (f fixture) snapshot(t *testing.T) *snapshot.Snapshot {
	var documents []string
	for _, obj := range f.Objects {
		if metadata, ok := obj["metadata"].(map[string]any); ok && metadata["namespace"] == nil {
			metadata["namespace"] = "shop"
		}
		document, err := json.Marshal(obj)
		if err != nil {
			t.Fatal(err)
		}
		documents = append(documents, string(document))
	}
	if !f.Alone {
		return sample.Snapshot(t, collector.Options{}, documents...)
	}
	snap, _, err := dump.Parse("alone.json", []byte("["+strings.Join(documents, ",")+"]"), collector.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return snap
}

func (f fixture) check(t *testing.T) {
	if len(f.Want)+len(f.Facts)+len(f.Edges)+len(f.NoEdges) == 0 {
		t.Fatal("the fixture expects nothing")
	}
	snap := f.snapshot(t)
	verdicts := map[string]snapshot.Verdict{}
	for _, o := range snap.Objects {
		o.Status = cmp.Or(o.Status, "no status")
		verdicts[o.Kind+"/"+o.Name] = o.Verdict
	}
	for _, c := range snap.Connected {
		verdicts["connected "+c.Kind+"/"+c.Name] = c.Verdict
	}
	for name, want := range f.Want {
		got := verdicts[name]
		verdict, message, _ := strings.Cut(want, ": ")
		if strings.TrimSpace(string(cmp.Or(got.Status, "absent"))+" "+got.Reason) != verdict || !strings.Contains(got.Message, message) {
			t.Errorf("%s is %+v, want %s", name, got, want)
		}
	}
	facts := factsOf(snap)
	for name, want := range f.Facts {
		if got, found := facts[name]; !found || got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	var edges []string
	for _, edge := range snap.Edges {
		edges = append(edges, spell(edge))
	}
	for _, edge := range slices.Concat(f.Edges, f.NoEdges) {
		if want := slices.Contains(f.Edges, edge); slices.Contains(edges, edge) != want {
			t.Errorf("want %q: %t, got\n%s", edge, want, strings.Join(edges, "\n"))
		}
	}
}

func factsOf(snap *snapshot.Snapshot) map[string]string {
	facts := map[string]string{}
	for _, o := range snap.Objects {
		name := o.Kind + "/" + o.Name
		facts[name+" judged_by"], facts[name+" place"] = string(o.JudgedBy), o.Namespace+"/"+o.Team
		facts[name+" at_risk"] = cmp.Or(o.AtRisk, &snapshot.Verdict{}).Reason
		if !o.ExpiresAt.IsZero() {
			facts[name+" expires_in"] = o.ExpiresAt.Sub(sample.Now).String()
		}
	}
	for _, w := range snap.Workloads {
		name := w.Kind + "/" + w.Name
		facts[name+" status"] = string(w.Status)
		facts[name+" requests"] = fmt.Sprintf("%dm", w.Template.Resources.CPURequest)
		if w.Ready != nil && w.Replicas != nil {
			facts[name+" ready"] = fmt.Sprintf("%d/%d", *w.Ready, *w.Replicas)
		}
		if w.Restarts != nil {
			facts[name+" restarts"] = strconv.Itoa(*w.Restarts)
		}
	}
	for _, c := range snap.Connected {
		facts[c.Kind+"/"+c.Name+" broken_by"] = c.Cause
	}
	return facts
}

// spell writes an edge as "Ingress/shop routes Service/web:80 for a.example/api, absent".
func spell(edge snapshot.Edge) string {
	text := fmt.Sprintf("%s/%s %s %s/%s", edge.From.Kind, edge.From.Name, edge.Type, edge.To.Kind, edge.To.Name)
	if edge.Port != "" {
		text += ":" + edge.Port
	}
	if len(edge.Match) > 0 {
		text += " for " + strings.Join(edge.Match, " ")
	}
	if edge.Absent {
		text += ", absent"
	}
	return text
}
