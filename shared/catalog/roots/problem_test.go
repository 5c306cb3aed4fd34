package roots_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

type problemReply struct {
	Rows []struct {
		ID, Cause, Subject, Status string
		Next                       query.Fetch
		Instances                  []struct{ Workload string }
	}
}

// problemsOf gives "status cause subject workloads" for each problem in order, and makes each one's next call.
func problemsOf(t *testing.T, f *catalogtest.Fleet, where string) (lines []string) {
	t.Helper()
	for _, p := range decoded[problemReply](t, f.Ask(`{"from":"problem","where":{`+where+`}}`)).Rows {
		words := []string{p.Status, p.Cause, p.Subject}
		for _, instance := range p.Instances {
			if instance.Workload != "" {
				words = append(words, instance.Workload)
			}
		}
		lines = append(lines, strings.Join(words, " "))
		if _, err := f.Fetch(context.Background(), f.Caller, p.Next); err != nil && f.Caller.Narrow.Roots == nil {
			t.Errorf("the next call of %s: %v", p.Subject, err)
		}
		replyHas(t, f.Get("problem", p.ID, ""), `"cause":"`+p.Cause+`"`)
	}
	return lines
}

func application(name, revision, status string) string {
	return fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s, namespace: argocd},
 spec: {destination: {server: "https://kubernetes.default.svc", namespace: shop}, source: {repoURL: "https://git.example.com/%[1]s"}},
 status: {history: [{id: 1, revision: %q, deployedAt: %q}], %s}}`, name, revision, ago(25*time.Minute), status)
}

func kustomization(name, reason, dependency string) string {
	return object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, fmt.Sprintf(
		`status: {conditions: [{type: Ready, status: "False", reason: %s, message: "dependency 'shop/%s' is not ready", lastTransitionTime: %q}]}`,
		reason, dependency, ago(time.Hour)))
}

func deployedBy(application string, a app) app {
	a.annotations = fmt.Sprintf(`argocd.argoproj.io/tracking-id: "%s:apps/Deployment:shop/%s"`, application, a.name)
	return a
}

func TestProblemsAreGroupedByTheirCause(t *testing.T) {
	const needsFlags = `envFrom: [{configMapRef: {name: flags}}]`
	key := func(name string) string {
		return `env: [{name: K, valueFrom: {secretKeyRef: {name: keys, key: ` + name + `}}}]`
	}
	commit, synced := strings.Repeat("ab", 20), `sync: {status: Synced}, health: {status: Degraded}`
	ingress := object("networking.k8s.io/v1", "Ingress", "www", `spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}`)
	for name, c := range map[string]struct {
		objects []any
		want    []string
	}{
		"a healthy fleet": {objects: []any{app{name: "a"}, application("x", commit, `sync: {status: OutOfSync}, health: {status: Healthy}`)}},
		"each its own": {
			[]any{app{name: "a", fault: "oom"}, app{name: "b", fault: "crash"}, app{name: "c"}},
			[]string{"Failing CrashLoopBackOff deployment/b b", "Failing OOMKilled deployment/a a"},
		},
		"an image that cannot be pulled": {
			[]any{app{name: "a", image: "x:9", fault: "pull"}, app{name: "b", image: "x:9", fault: "pulled"}},
			[]string{"Failing ImagePullBackOff x:9 a b"},
		},
		"an image that crashes": {
			[]any{app{name: "a", image: "x:9", fault: "crash"}, app{name: "b", image: "x:9", fault: "crash"}},
			[]string{"Failing CrashLoopBackOff x:9 a b"},
		},
		"an image that others run well": {
			[]any{app{name: "a", image: "x:9", fault: "crash"}, app{name: "b", image: "x:9", fault: "crash"}, app{name: "c", image: "x:9"}, app{name: "d", image: "x:9"}},
			[]string{"Failing CrashLoopBackOff deployment/a a", "Failing CrashLoopBackOff deployment/b b"},
		},
		"a node, but not for a crash on it": {
			[]any{node("n2", "Unknown", time.Hour), app{name: "a", node: "n2", fault: "lost"}, app{name: "b", node: "n2", fault: "lost"}, app{name: "c", node: "n2", fault: "oom"}},
			[]string{"Failing NodeNotReady node/n2 a b", "Failing OOMKilled deployment/c c"},
		},
		"an empty node": {[]any{node("n2", "False", time.Hour)}, []string{"Failing NodeNotReady node/n2"}},
		"a missing ConfigMap, which one pod has outlived": {
			[]any{app{name: "a", container: needsFlags, fault: "config"}, app{name: "b", container: needsFlags}},
			[]string{"Failing MissingConfigMap configmap/flags a b"},
		},
		"a missing ConfigMap that does not explain the failure": {
			[]any{app{name: "a", container: needsFlags, fault: "oom"}},
			[]string{"AtRisk MissingConfigMap configmap/flags a", "Failing OOMKilled deployment/a a"},
		},
		"a missing key, of those that read it": {
			[]any{app{name: "a", container: key("a")}, app{name: "b", container: key("gone")}},
			[]string{"AtRisk MissingKey secret/keys b"},
		},
		"a Service that selects nothing, with its Ingress": {
			[]any{app{name: "a"}, object("v1", "Service", "web", `spec: {selector: {app: typo}, ports: [{port: 80}]}`), ingress},
			[]string{"Failing NoMatchingPods service/web"},
		},
		"an Ingress with no backend": {[]any{app{name: "a"}, ingress}, []string{"Failing MissingService service/web"}},
		"a pending claim": {
			[]any{object("v1", "PersistentVolumeClaim", "data", `status: {phase: Pending}`)}, []string{"AtRisk PendingClaim persistentvolumeclaim/data"},
		},
		"a pinned autoscaler": {
			[]any{app{name: "a"}, object("autoscaling/v2", "HorizontalPodAutoscaler", "a",
				`spec: {scaleTargetRef: {kind: Deployment, name: a}, minReplicas: 1, maxReplicas: 3}, status: {currentReplicas: 3}`)},
			[]string{"AtRisk AtMaxReplicas horizontalpodautoscaler/a a"},
		},
		"a budget that blocks drains": {
			[]any{app{name: "a"}, object("policy/v1", "PodDisruptionBudget", "a", `spec: {maxUnavailable: 0, selector: {matchLabels: {app: a}}}`)},
			[]string{"AtRisk BlocksDrain poddisruptionbudget/a a"},
		},
		"a failed sync": {
			[]any{deployedBy("x", app{name: "a"}), application("x", commit, `sync: {status: OutOfSync}, operationState: {phase: Failed}`)},
			[]string{"AtRisk SyncFailed application/x a"},
		},
		"a commit, and one that failed long before it": {
			[]any{
				deployedBy("x", app{name: "a", fault: "crash"}), deployedBy("y", app{name: "b", fault: "crash"}),
				deployedBy("y", app{name: "c", fault: "crash", began: 9 * time.Hour}), application("x", commit, synced), application("y", commit, synced),
			},
			[]string{"Failing CrashLoopBackOff deployment/c c", "Failing CrashLoopBackOff revision/" + commit + " a b"},
		},
		"two charts of one version": {
			[]any{
				deployedBy("x", app{name: "a", fault: "crash"}), deployedBy("y", app{name: "b", fault: "crash"}),
				application("x", "1.0.0", synced), application("y", "1.0.0", synced),
			},
			[]string{"Failing CrashLoopBackOff deployment/a a", "Failing CrashLoopBackOff deployment/b b"},
		},
		"Flux objects that wait for one that failed": {
			[]any{kustomization("infra", "BuildFailed", ""), kustomization("db", "DependencyNotReady", "infra"), kustomization("web", "DependencyNotReady", "db")},
			[]string{"AtRisk BuildFailed kustomization/infra"},
		},
		"Flux objects that wait for each other": {
			[]any{kustomization("a", "DependencyNotReady", "b"), kustomization("b", "DependencyNotReady", "a")},
			[]string{"AtRisk DependencyNotReady kustomization/a", "AtRisk DependencyNotReady kustomization/b"},
		},
		"a full cluster": {
			[]any{app{name: "a", fault: "unschedulable"}, app{name: "b", fault: "unschedulable"}}, []string{"Failing Unschedulable cluster/eu a b"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := problemsOf(t, catalogtest.New(t, collected(t, "eu", "prod", c.objects...)), "")
			if slices.Sort(got); !slices.Equal(got, c.want) {
				t.Errorf("got %q\nwant %q", got, c.want)
			}
		})
	}
}

func TestOnlyAHelmReleaseThatHasFailedOrHangsIsAProblem(t *testing.T) {
	cluster := clusterRunning("eu", "prod")
	cluster.HelmReleases = []snapshot.HelmRelease{
		{Name: "a", Status: "failed"}, {Name: "b", Status: "pending-upgrade", Stuck: true}, {Name: "c", Status: "pending-upgrade"}, {Name: "d", Status: "deployed"},
	}
	got := problemsOf(t, catalogtest.New(t, cluster), "")
	if slices.Sort(got); !slices.Equal(got, []string{"AtRisk HelmReleaseFailed release/a", "AtRisk HelmReleaseStuck release/b"}) {
		t.Errorf("got %q", got)
	}
}

func TestProblemsAreRankedByEnvironmentThenTier(t *testing.T) {
	tier := func(n string) string { return `rollcall/tier: "` + n + `"` }
	f := catalogtest.New(t,
		collected(t, "a", "pre-prod", app{name: "rehearsed", fault: "oom", annotations: tier("0")}),
		collected(t, "b", "", app{name: "unlabelled", fault: "oom"}),
		collected(t, "c", "EU-Production", app{name: "minor", fault: "oom", annotations: tier("4")}, app{name: "major", fault: "oom", annotations: tier("1")},
			app{name: "usual", fault: "oom"}, app{name: "serving", container: `envFrom: [{secretRef: {name: gone}}]`}))
	var got []string
	for _, line := range problemsOf(t, f, "") {
		got = append(got, line[strings.LastIndex(line, " ")+1:])
	}
	if want := []string{"major", "usual", "minor", "unlabelled", "serving", "rehearsed"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := problemsOf(t, f, `"tier":"T1","owner":"group:shop"`); len(got) != 1 {
		t.Errorf("tier 1 has %q", got)
	}
}

func TestProblemTermsHoldOnOneInstanceAndItsIDLasts(t *testing.T) {
	f := catalogtest.New(t, collected(t, "eu", "prod", app{name: "a", team: "red", image: "x:9", fault: "pull"}))
	id := decoded[problemReply](t, f.Ask(`{"from":"problem"}`)).Rows[0].ID
	f.Push(collected(t, "eu", "prod", app{name: "a", team: "red", image: "x:9", fault: "pulled"}),
		collected(t, "test", "test", app{name: "b", team: "blue", image: "x:9", fault: "pull"}))
	replyHas(t, f.Get("problem", id, ""), `"reach":{"instances":2,"clusters":2}`)
	replyHas(t, f.Ask(`{"from":"problem","where":{"environment":"prod","team":"blue"}}`), `"total":0`)
	replyHas(t, f.Ask(`{"from":"problem","where":{"team":"blue"}}`), `"workload":"b"`, `!"workload":"a"`)

	f.Caller.Narrow.Clusters, f.Caller.Narrow.Roots = []string{"test"}, []string{"problem"}
	replyHas(t, f.Get("problem", id, ""), `"reach":{"instances":1,"clusters":1}`, `!"eu"`, "!red")
}

func TestWhatIsLeftOutOfProblemsIsCounted(t *testing.T) {
	const mute = `rollcall/mute: "known, until March"`
	f := catalogtest.New(t, collected(t, "eu", "prod",
		app{name: "a", fault: "oom", annotations: mute}, app{name: "b", fault: "oom", annotations: `rollcall/mute: "false"`},
		`{apiVersion: v1, kind: Service, metadata: {name: idle, namespace: shop, annotations: {`+mute+`}}, spec: {selector: {app: none}}}`,
		object("apps/v1", "Deployment", "unapplied", `spec: {template: {spec: {containers: [{name: c, image: c}]}}}`)))
	replyHas(t, f.Ask(`{"from":"problem"}`), `"total":1,`, `"subject":"deployment/b"`,
		`"code":"muted","count":2`, "deployment/a, service/idle", `"code":"not_judged","count":1`)
}

func TestAProblemNeedsTheRightToWhatItIsMadeFrom(t *testing.T) {
	f := catalogtest.New(t, collected(t, "eu", "prod", node("n2", "False", time.Hour), app{name: "a", container: `envFrom: [{secretRef: {name: gone}}]`}))
	replyHas(t, f.Ask(`{"from":"problem"}`), `"total":2`)
	f.Configure(tenant.Settings{Policies: forbidRoots("node", "connected")})
	replyHas(t, f.Ask(`{"from":"problem"}`), `"total":0`, "!gone", "!n2")
}

func forbidRoots(roots ...string) string {
	return `forbid (principal, action, resource) when { resource in [Root::"` + strings.Join(roots, `", Root::"`) + `"] };`
}

func TestAProblemNamesTheRoutesThatItBreaks(t *testing.T) {
	ingress := object("networking.k8s.io/v1", "Ingress", "www", `spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}`)
	f := catalogtest.New(t, collected(t, "eu", "prod", app{name: "a"}, ingress))
	replyHas(t, f.Ask(`{"from":"problem"}`), `"object":"ingress/www"`, `!"object":"service/web"`)
}

func TestAHealthyClusterIsNotTakenForAMisspelledOne(t *testing.T) {
	f := catalogtest.New(t, collected(t, "prod-1", "prod", app{name: "a"}), collected(t, "prod-2", "test", app{name: "b", fault: "oom"}))
	for _, term := range []string{"cluster=prod-1", "environment=prod", "workload=a"} {
		replyHas(t, f.Ask(`{"from":"problem","filter":"`+term+`"}`), `"total":0`, "a valid value", "!did_you_mean")
	}
	replyHas(t, f.Ask(`{"from":"problem","filter":"environment=production"}`), `"did_you_mean":["prod"]`)

	_, err := f.Fetch(context.Background(), f.Caller, query.Fetch{Root: "resource", ID: "a", Environment: "production"})
	replyHas(t, string(query.Marshal(err)), `"field":"environment"`, `"did_you_mean":["prod"]`)

	f.Caller.Narrow.Clusters = []string{"prod-2"}
	replyHas(t, f.Ask(`{"from":"problem","filter":"cluster=prod-1"}`), "!a valid value")
	_, err = f.Fetch(context.Background(), f.Caller, query.Fetch{Root: "resource", ID: "a", Cluster: "prod-2"})
	replyHas(t, string(query.Marshal(err)), "!prod-1", "!exists")
}
