package live

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestClusterNames(t *testing.T) {
	const eks = "arn:aws:eks:"
	for _, test := range []struct{ contexts, want string }{
		{"kind-dev admin@cluster", "kind-dev admin@cluster"},
		{eks + "eu-west-1:111:cluster/prod gke_acme_europe-west1_staging", "prod staging"},
		{"me@dev.us-east-1.eksctl.io shop/api-ocp-example-com:6443/me", "dev api-ocp-example-com"},
		{eks + "eu-west-1:111:cluster/prod " + eks + "us-east-1:111:cluster/prod", "prod-eu-west-1 prod-us-east-1"},
		{eks + "eu-west-1:111:cluster/main " + eks + "eu-west-1:222:cluster/main", "main-111 main-222"},
		{"prod " + eks + "eu-west-1:111:cluster/prod", "prod prod-eu-west-1"},
		{"gke_a_b_c connectgateway_a_b_c", "gke_a_b_c connectgateway_a_b_c"},
	} {
		if got := strings.Join(clusterNames(strings.Fields(test.contexts)), " "); got != test.want {
			t.Errorf("%s: got %s, want %s", test.contexts, got, test.want)
		}
	}
}

func TestContextsMergesFilesAsKubectlDoes(t *testing.T) {
	first, second := filepath.Join(t.TempDir(), "a"), filepath.Join(t.TempDir(), "b")
	write(t, first, "\ufeffcurrent-context: gke_p_z_prod\r\ncontexts:\r\n- {name: orphan, context: {cluster: gone}}\r\n")
	write(t, second, "contexts: [{name: gke_p_z_prod, context: {cluster: c}}]\nclusters: [{name: c, cluster: {server: 'https://127.0.0.1:1'}}]")
	t.Setenv("KUBECONFIG", first+string(filepath.ListSeparator)+second)
	got, err := Contexts("")
	want := []Context{{Name: "gke_p_z_prod", Cluster: "prod", Server: "https://127.0.0.1:1", Current: true}, {Name: "orphan", Cluster: "orphan"}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := Contexts(first + ".absent"); err == nil {
		t.Error("a missing file that was named gave no error")
	}
}
