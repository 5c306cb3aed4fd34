package live

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// aggregated serves groups, each written as "group freshness Kind…". A kind's plural is its name and an s.
func aggregated(groups ...string) http.HandlerFunc {
	var items []string
	for _, group := range groups {
		words := strings.Fields(group)
		var resources []string
		for _, kind := range words[2:] {
			resources = append(resources, fmt.Sprintf(`{"resource":"%ss","responseKind":{"kind":%q},"scope":"Namespaced","verbs":["list","watch"]}`, strings.ToLower(kind), kind))
		}
		items = append(items, fmt.Sprintf(`{"metadata":{"name":%q},"versions":[{"version":"v1","freshness":%q,"resources":[%s]}]}`, words[0], words[1], strings.Join(resources, ",")))
	}
	return reply(`{"items":[` + strings.Join(items, ",") + `]}`)
}

const widgets = "/apis/example.com/v1/widgets"

func hasWidget(snap *snapshot.Snapshot) bool {
	return slices.ContainsFunc(snap.Objects, func(o snapshot.Object) bool { return o.Key() == "shop/Widget.example.com/a" })
}

func TestAnOldServersGroupsAreAskedOneByOne(t *testing.T) {
	s := newScriptedServer(t)
	s.on("/apis", reply(`{"groups":[{"name":"example.com","versions":[{"version":"v1"},{"version":"v1beta1"}]}]}`))
	resources := reply(`{"resources":[{"name":"widgets/status","kind":"Widget","verbs":["get"]},{"name":"reviews","kind":"Review","verbs":["create"]},
		{"name":"widgets","kind":"Widget","namespaced":true,"verbs":["list"]}]}`)
	s.on("/apis/example.com/v1", resources)
	s.on("/apis/example.com/v1beta1", resources)
	s.on(widgets, items("a"))
	snap, err := Once(t.Context(), s.options())
	if others := s.count("/apis/example.com/v1beta1/widgets") + s.count("/apis/example.com/v1/reviews"); err != nil || !hasWidget(snap) || others > 0 {
		t.Errorf("got %+v, %v, and %d needless lists", snap.Objects, err, others)
	}
}

func TestKindsThatHoldCredentialsAreGapsAndNeverAskedFor(t *testing.T) {
	s := newScriptedServer(t)
	s.on("/api/v1", reply(`{"resources":[{"name":"secrets","kind":"Secret","namespaced":true,"verbs":["list"]}]}`))
	s.on("/apis", aggregated("dex.coreos.com Current AuthCode", "route.openshift.io Current Route", "example.com Current Secret"))
	options := s.options()
	options.NoSecrets = true
	snap, err := Once(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	for group, path := range map[string]string{
		"dex.coreos.com": "/apis/dex.coreos.com/v1/authcodes", "route.openshift.io": "/apis/route.openshift.io/v1/routes",
		"example.com": "/apis/example.com/v1/secrets", "[Secret:": "/api/v1/secrets",
	} {
		if s.count(path) > 0 || !strings.Contains(summary(snap), group) {
			t.Errorf("%s was listed %d times, and the gaps are %s", path, s.count(path), summary(snap))
		}
	}
}

func TestAnExtensionThatIsDownIsAGapUntilItIsBack(t *testing.T) {
	s := newScriptedServer(t)
	s.on("/apis", aggregated("example.com Stale", "custom.metrics.k8s.io Stale"))
	w := s.watch(t)
	await(t, w, "[*.example.com: its kinds cannot be discovered: "+errStaleGroup.Error()+"]")
	s.on("/apis", aggregated("example.com Current Widget"))
	await(t, w, "")
}

func TestAKindThatHangsIsAGapAndHoldsUpNothing(t *testing.T) {
	t.Parallel()
	s := newScriptedServer(t)
	s.on("/apis", aggregated("example.com Current Widget"))
	s.on(deployments, items("web"))
	released := make(chan struct{})
	s.on(widgets, func(w http.ResponseWriter, r *http.Request) {
		<-released
		items("a")(w, r)
	})
	w := s.watch(t)
	await(t, w, "web [Widget.example.com: not read yet]")
	close(released)
	await(t, w, "web")
}

func TestPastTheLimitKindsWithRulesAreReadFirst(t *testing.T) {
	s := newScriptedServer(t)
	s.on("/apis", aggregated("example.com Current Widget", "cert-manager.io Current Certificate"))
	session, err := newWatcher(s.options()).openSession(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for limit, wantUnread := range map[int]int{2: 0, 1: 1} {
		if chosen := session.selectKinds(t.Context(), limit); len(chosen.read) != limit || chosen.read[0].Kind != "Certificate" || len(chosen.unread) != wantUnread {
			t.Errorf("with a limit of %d: %+v", limit, chosen)
		}
	}
}
