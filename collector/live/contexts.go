package live

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"k8s.io/client-go/tools/clientcmd"
)

// Context is one context of a kubeconfig.
type Context struct {
	Name string
	// Cluster is what Rollcall calls it: Name, or a short form of a cloud provider's long name.
	Cluster string
	Server  string
	Current bool
}

// Contexts lists a kubeconfig's contexts by name. With no path it looks where kubectl does.
func Contexts(kubeconfig string) ([]Context, error) {
	config, err := loadingRules(kubeconfig).Load()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	names := slices.Sorted(maps.Keys(config.Contexts))
	clusters := clusterNames(names)
	contexts := make([]Context, len(names))
	for i, name := range names {
		contexts[i] = Context{Name: name, Cluster: clusters[i], Current: name == config.CurrentContext}
		if cluster := config.Clusters[config.Contexts[name].Cluster]; cluster != nil {
			contexts[i].Server = cluster.Server
		}
	}
	return contexts, nil
}

func loadingRules(kubeconfig string) *clientcmd.ClientConfigLoadingRules {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	rules.MigrationRules = nil // They would write to the user's home.
	rules.WarnIfAllMissing = false
	return rules
}

// providerContexts match the names that cloud providers' tools give to contexts.
var providerContexts = []*regexp.Regexp{
	regexp.MustCompile(`^arn:aws[a-z-]*:eks:(?P<region>[^:]+):(?P<account>\d+):cluster/(?P<name>.+)$`),
	regexp.MustCompile(`^(?:gke|connectgateway)_(?P<account>[^_]+)_(?P<region>[^_]+)_(?P<name>.+)$`),
	regexp.MustCompile(`^(?P<account>.+)@(?P<name>[^.@]+)\.(?P<region>[^.]+)\.eksctl\.io$`),
	regexp.MustCompile(`^(?P<region>[^/]+)/(?P<name>[^/]+):\d+/(?P<account>.+)$`), // OpenShift: project/server/user.
}

// shortNames lists what else a context could be called, shortest first.
func shortNames(context string) []string {
	for _, pattern := range providerContexts {
		if match := pattern.FindStringSubmatch(context); match != nil {
			part := func(name string) string { return match[pattern.SubexpIndex(name)] }
			name, region, account := part("name"), part("region"), part("account")
			return []string{name, name + "-" + region, name + "-" + account, name + "-" + region + "-" + account}
		}
	}
	return nil
}

// clusterNames gives each context its shortest name that no other context could also go by.
func clusterNames(contexts []string) []string {
	claims := map[string]int{}
	for _, context := range contexts {
		for _, name := range append(shortNames(context), context) {
			claims[name]++
		}
	}
	names := slices.Clone(contexts)
	for i, context := range contexts {
		short := shortNames(context)
		if unique := slices.IndexFunc(short, func(name string) bool { return claims[name] == 1 }); unique >= 0 {
			names[i] = short[unique]
		}
	}
	return names
}
