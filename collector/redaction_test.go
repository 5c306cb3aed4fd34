package collector_test

import (
	"encoding/base64"
	"encoding/json"
	"regexp"
	"testing"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/internal/sample"
)

func TestNoPlantedSecretLeaves(t *testing.T) {
	const spec = `containers: [{name: app, image: 'web:1', command: [sh, -c, run CANARY-script], args: [--token=CANARY-flag, -pCANARY-short],
		env: [{name: DB_PASSWORD, value: CANARY-env}, {name: GREETING, value: CANARY-plain}],
		livenessProbe: {exec: {command: [CANARY-probe]}}, lifecycle: {preStop: {exec: {command: [CANARY-hook]}}},
		readinessProbe: {httpGet: {path: '/ready?k=CANARY-query', httpHeaders: [{name: X, value: CANARY-header}]}}}],
		volumes: [{name: v, csi: {volumeAttributes: {a: CANARY-volume}}}]`
	const notes = "annotations: {kubectl.kubernetes.io/last-applied-configuration: CANARY-applied, note: CANARY-note, " +
		"rollcall/runbook: 'https://a:CANARY-runbook@wiki.test/'}, managedFields: [{manager: CANARY-manager}]"
	encoded := base64.StdEncoding.EncodeToString([]byte("CANARY-data"))
	snap := sample.Snapshot(t, collector.Options{DigestKey: []byte("CANARY-key"), Manifests: true, Aliases: []string{"https://a:CANARY-alias@hub.test"}},
		marked(sample.Deployment(spec+", initContainers: [{name: i, envFrom: [{secretRef: {name: s}}, {configMapRef: {name: c}}]}]"), notes),
		sample.Pod("p", "", spec, "phase: Failed, containerStatuses: [{name: app, state: {terminated: {exitCode: 1, message: CANARY-env or CANARY-flag was refused}}}]"),
		sample.Controller("StatefulSet", "replicas: CANARY-odd", ""),
		sample.Event("Pod/p", "Failed", "dial postgres://app:CANARY-event@db/", ""),
		sample.Object("Secret", "s, "+notes, "data: {a: "+encoded+"}, stringData: {b: CANARY-string}"),
		sample.Object("ConfigMap", "c", "data: {a: CANARY-config}, binaryData: {b: "+encoded+"}"),
		sample.Object("RoleBinding", "b", "subjects: [{kind: User, name: CANARY-user}], rules: [CANARY-rule]"),
		helmSecret(1, `{"config":{"auth":{"list":["CANARY-helm"]},"a":"CANARY-value"},"manifest":"CANARY-manifest","info":{"description":"bad CANARY-helm","notes":"CANARY-notes"}}`),
		sample.Object("HelmRelease", "h", "spec: {values: {password: CANARY-flux}}, status: {conditions: [{type: Ready, status: false, message: bad CANARY-flux}]}"),
		sample.Object("Kustomization", "k", "spec: {sourceRef: {kind: GitRepository, name: g}, postBuild: {substitute: {a: CANARY-substitute}}}"),
		sample.Object("GitRepository", "g", "spec: {url: 'https://a:CANARY-git@git.test/'}"),
		marked(application(`source: {repoURL: 'https://CANARY-repo@git.test/', plugin: {env: [{name: A, value: CANARY-plugin}]},
			helm: {values: CANARY-values, valuesObject: {a: CANARY-object}, parameters: [{name: apiKey, value: CANARY-parameter}]}}, info: [{value: CANARY-info}]`,
			"conditions: [{type: ComparisonError, message: 'CANARY-parameter: helm template --set a=CANARY-set'}], history: [{source: {helm: {values: CANARY-history}}}]"), notes),
	)
	equal(t, []int{len(snap.Workloads), len(snap.GitOps), len(snap.Manifests), len(snap.HelmReleases), len(snap.Events)}, []int{3, 3, 1, 1, 1})
	all, err := json.Marshal(snap)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, regexp.MustCompile(`CANARY-\w+|`+encoded).FindAllString(string(all), -1), nil)
}
