package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/source"
)

const shop = " --dump eu=testdata/shop.yaml"

func TestEverySpellingOfAQueryGivesTheSameAnswer(t *testing.T) {
	u := newUser(t)
	const whole = `{"from":"resource","where":{"name":"cart","replicas":{"gt":1}},"select":["images"]}`
	want := u.run("query '"+whole+"'"+shop, 0).says("cart:1.0").stdout
	for line, stdin := range map[string]string{
		"query resource name=cart replicas>1 --select images":                       "",
		"query resource name=cart --select images replicas>1":                       "",
		"query resource name=cart,replicas>1 --select=images":                       "",
		`query '{"from":"resource"}' name=cart replicas>1 --select images`:          "",
		"query --select images -o json resource 'name in (cart, cart)' replicas>=2": "",
		"query -": "\uFEFF" + whole + "\r\n",
	} {
		if got := u.pipe(stdin, line+shop, 0).stdout; got != want {
			t.Errorf("%s gives %s, want %s", line, got, want)
		}
	}
	u.run("query resource --aggregate sum:replicas --group-by cluster"+shop, 0).says(`{"cluster":"eu","sum":2}`)
}

func TestAFailedQuestionIsDataForAScriptAndWordsForAPerson(t *testing.T) {
	u := newUser(t)
	for line, code := range map[string]string{
		"query resource restarts=1":  "unknown_field",
		"query '{\"from\":'":         "invalid_query",
		"query resource --limit 501": "limit_exceeded",
		"schema resources":           "unknown_root",
		"fetch resource kart":        "not_found",
	} {
		var reply struct{ Error struct{ Code string } }
		if out := u.run(line+shop, exit.Failure).stdout; json.Unmarshal([]byte(out), &reply) != nil || reply.Error.Code != code {
			t.Errorf("%s prints %s, want the code %s", line, out, code)
		}
		u.run(line+shop+" -o table", exit.Failure).says(code).omits(`"error"`)
	}
	u.run("fetch resource kart -o table"+shop, exit.Failure).says("Did you mean cart?")
	u.run("query resource environment=production -o table --environment eu=prod"+shop, 0).says("No rows.", "Did you mean prod?", "Not read:")
	u.run("query resource", exit.Failure).says("no current context", "--demo")
}

func TestFetchTakesBothKindsOfEnvironment(t *testing.T) {
	u := newUser(t)
	const sources = shop + " --dump us=testdata/shop.yaml --environment eu=prod,us=dev"
	u.run("fetch resource cart --environment dev"+sources, 0).says(`"cluster":"us"`).omits(`"environment":"prod"`)
}

func TestRowNumbersAndMarks(t *testing.T) {
	u := newUser(t)
	u.run("fetch resource 1"+shop, exit.Failure).says("no listing yet")
	u.run("query resource -o table"+shop, 0).says("1 deployment/cart eu shop")
	u.run("query cluster --no-remember"+shop, 0)
	u.run("fetch resource 1"+shop, 0).says(`"id":"deployment/cart"`)
	u.run("fetch resource 2"+shop, exit.Failure).says("no row 2")
	u.run("fetch resource 1 --demo", exit.Failure).says("other sources")

	u.run("mark culprit 1"+shop, 0)
	u.run("mark culprit cart"+shop, exit.Failure).says("conflict")
	u.run("fetch resource @culprit"+shop, 0).says(`"id":"deployment/cart"`)
	u.run("unmark @culprit"+shop, 0)
	u.run("fetch resource @culprit"+shop, exit.Failure).says("no mark")

	var writers sync.WaitGroup
	for i := range 6 {
		writers.Go(func() { u.run(fmt.Sprint("mark m", i, " cart", shop), 0) })
	}
	writers.Wait()
	u.run("mark"+shop, 0).says(`"total":6`)
}

func TestNamedSourcesStayInMemoryUnlessAStoreIsNamed(t *testing.T) {
	u := newUser(t)
	u.run("query cluster"+shop, 0).says(`"name":"eu"`)
	u.run("query cluster --demo --data ~/rollcall", 0).says("prod-eu")
	u.run("query cluster --data ~/rollcall", 0).says(`"total":0`)
	u.run("query cluster --data ~/rollcall"+shop, 0)
	u.run("query cluster --data ~/rollcall", 0).says(`"name":"eu"`)
}

func TestABrokenDumpLeavesTheStoreAsItWas(t *testing.T) {
	u := newUser(t)
	u.write("broken.yaml", "kind: Deployment\nmetadata: [\n")
	u.run("push --data ~/d"+shop, 0).says("cluster/eu")
	before := u.run("query resource --data ~/d", 0).stdout
	u.run("push --data ~/d --dump us=testdata/shop.yaml --dump eu=~/broken.yaml", exit.Failure).says("broken.yaml", "line")
	if after := u.run("query resource --data ~/d", 0).stdout; after != before {
		t.Errorf("before: %s\nafter: %s", before, after)
	}
	u.run("cluster remove eu --data ~/d", 0)
	u.run("cluster remove eu --data ~/d", exit.Failure).says("no cluster")
	u.run("query resource --data ~/d", 0).says(`"total":0`)
}

func TestTwoDumpsOfAClusterGiveItsChanges(t *testing.T) {
	u := newUser(t)
	first, err := os.ReadFile("testdata/shop.yaml")
	if err != nil {
		t.Fatal(err)
	}
	u.write("later.yaml", strings.NewReplacer("cart:1.0", "cart:1.1", "T10:", "T11:", "cart-db", "other-db").Replace(string(first)))
	together := u.run("query change --dump eu=testdata/shop.yaml,eu=~/later.yaml", 0).says("cart:1.0", "cart:1.1", "UPSTREAM").stdout
	// A changed value shows across runs only if the digest key lasts.
	u.run("push --data ~/d"+shop, 0)
	u.run("push --data ~/d --dump eu=~/later.yaml", 0)
	if apart := u.run("query change --data ~/d", 0).stdout; apart != together {
		t.Errorf("in one run: %s\nin two: %s", together, apart)
	}
}

func TestTheCommandLineOverrulesVariablesThatNameAnotherPlace(t *testing.T) {
	u := newUser(t)
	t.Setenv("ROLLCALL_DEMO", "true")
	t.Setenv("ROLLCALL_OUTPUT", "table")
	u.run("query cluster", 0).says("NAME", "prod-eu")
	t.Setenv("ROLLCALL_SERVER", "http://127.0.0.1:1")
	t.Setenv("ROLLCALL_TOKEN", "of-that-server")
	u.run("query cluster"+shop, 0).says("From 1 cluster,")
	u.run("push --data ~/d"+shop, 0)
	t.Setenv("ROLLCALL_DEMO", "false")
	u.run("query cluster --kubeconfig ~/absent", exit.Failure).says("reading the kubeconfig")
}

func TestALocalTokenNarrowsAndAWrongOneIsRefused(t *testing.T) {
	u := newUser(t)
	u.run("push --data ~/d --dump us=testdata/shop.yaml"+shop, 0)
	u.run("query cluster --data ~/d --token "+u.token("--data ~/d --cluster us"), 0).says(`"total":1`).omits(`"eu"`)
	u.run("query cluster --data ~/d --token wrong", exit.Failure).says("token refused")
}

func TestNamedSourcesWorkWithNoDataFolder(t *testing.T) {
	u := newUser(t)
	u.write("file", "")
	t.Setenv("XDG_DATA_HOME", filepath.Join(u.home, "file"))
	u.run("query resource"+shop, 0).says("deployment/cart", "will not be kept")
}

func TestContextsAreNamedAndChecked(t *testing.T) {
	u := newUser(t)
	u.write("kubeconfig", `
current-context: gke_shop_europe-west1_blue
contexts: [{name: gke_shop_europe-west1_blue, context: {}}, {name: green, context: {}}, {name: a=b, context: {}}]`)
	for flags, want := range map[string]string{
		"":                               "blue",
		"--context blue --context blue":  "blue",
		"--context prod=green":           "prod",
		"--context a=b":                  "a=b",
		"--all-contexts --context x=a=b": "x blue green",
	} {
		var line struct{ source.Flags }
		if _, err := kong.Must(&line).Parse(words(flags)); err != nil {
			t.Fatal(err)
		}
		from, err := line.Resolve(true)
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, context := range from.Contexts {
			names = append(names, context.Cluster)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%q names the clusters %q, want %q", flags, got, want)
		}
	}
	u.run("query resource --context gren", exit.Failure).says("Did you mean green?")
	u.run("query resource --context eu=green"+shop, exit.Usage).says("both named")
}

func TestEscapesInAnEventDoNotReachTheTerminal(t *testing.T) {
	u := newUser(t)
	for _, output := range []string{"table", "json"} {
		u.run("query event -o "+output+shop, 0).says("before", "after").omits("\x1b", "\u009b", "\u202e")
	}
}

func TestCVEsLeaveOnlyWhenAskedFor(t *testing.T) {
	u := newUser(t)
	const scanned = " --dump eu=testdata/scanned.yaml"
	for _, root := range []string{"image", "resource"} {
		u.run("query "+root+" cves=CVE-2026-1000 --cves"+scanned, 0).
			says(`"cves":["CVE-2026-1000","GHSA-aaaa-bbbb-cccc"]`, `"total":1`, `"unknown_left_out","field":"cves","count":1`)
		u.run("query "+root+" --select cves"+scanned, 0).says(`"cves":null`).omits("CVE-", `"cves":[]`)
	}
}
