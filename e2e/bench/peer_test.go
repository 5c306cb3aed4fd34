package bench

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/e2e/internal/fleet"
)

// peer puts the six questions to kubernetes-mcp-server by the shortest call sequences that give right
// answers. It knows the clusters and the name label beforehand, and never has to try again.
type peer struct {
	*session
	clusters []string
}

type kind struct{ apiVersion, name string }

var (
	deployments   = kind{"apps/v1", "Deployment"}
	statefulSets  = kind{"apps/v1", "StatefulSet"}
	daemonSets    = kind{"apps/v1", "DaemonSet"}
	workloadKinds = []kind{deployments, statefulSets, daemonSets, {"batch/v1", "CronJob"}}
	pods          = kind{"v1", "Pod"}
	policies      = kind{"networking.k8s.io/v1", "NetworkPolicy"}
	applications  = kind{"argoproj.io/v1alpha1", "Application"}
	prodClusters  = []string{fleet.EU, fleet.US}
	nameLabel     = regexp.MustCompile(`kubernetes.io/name=([^,]+)`)
)

// tableRow is a row of the table that kubectl would print. Ready is "2/3", or a number for a DaemonSet.
type tableRow struct {
	Name, Namespace, Images, Labels, Revision string
	Ready, Restarts                           any
	Desired                                   float64
	UpToDate                                  int    `json:"Up-to-date"`
	PodSelector                               string `json:"Pod-Selector"`
	SyncStatus                                string `json:"Sync Status"`
}

func (r tableRow) replicas() (ready, wanted int) {
	if n, isNumber := r.Ready.(float64); isNumber {
		return int(n), int(r.Desired)
	}
	must(fmt.Sscanf(fmt.Sprint(r.Ready), "%d/%d", &ready, &wanted))
	return ready, wanted
}

func (p peer) list(cluster string, k kind, narrowed arguments) []tableRow {
	with := arguments{"context": cluster, "apiVersion": k.apiVersion, "kind": k.name}
	maps.Copy(with, narrowed)
	var table struct{ Items []tableRow }
	if _, structured := p.call("resources_list", with); structured != nil {
		check(json.Unmarshal(structured, &table))
	}
	return table.Items
}

func (p peer) get(cluster string, k kind, row tableRow) string {
	text, _ := p.call("resources_get", arguments{"context": cluster, "apiVersion": k.apiVersion, "kind": k.name, "namespace": row.Namespace, "name": row.Name})
	return text
}

// checkout reads a row for each cluster; one bad pod, its warnings and its application; and a healthy twin.
func (p peer) checkout() (found []string) {
	named := arguments{"labelSelector": "app.kubernetes.io/name=checkout"}
	var twin string
	var twinRow tableRow
	for _, cluster := range p.clusters {
		row := p.list(cluster, deployments, named)[0]
		if ready, wanted := row.replicas(); ready == wanted {
			if slices.Contains(prodClusters, cluster) {
				twin, twinRow = cluster, row
			}
			continue
		}
		if strings.Contains(p.get(cluster, pods, p.list(cluster, pods, named)[0]), "OOMKilled") {
			found = append(found, cluster)
		}
		p.call("events_list", arguments{"context": cluster, "namespace": row.Namespace, "fieldSelector": "type=Warning"})
		p.list(cluster, applications, arguments{"fieldSelector": "metadata.name=checkout"})
	}
	p.get(twin, deployments, twinRow)
	return found
}

// unprotected reads workload tables, and the policies of the namespaces that have a degraded one.
func (p peer) unprotected() (found []string) {
	for _, cluster := range prodClusters {
		for _, k := range []kind{deployments, statefulSets, daemonSets} {
			for _, row := range p.list(cluster, k, nil) {
				if ready, wanted := row.replicas(); ready == wanted && (k != deployments || row.UpToDate >= wanted) {
					continue
				}
				selected := false
				for _, policy := range p.list(cluster, policies, arguments{"namespace": row.Namespace}) {
					words := strings.FieldsFunc(policy.PodSelector, func(r rune) bool { return strings.ContainsRune("=(), ", r) })
					selected = selected || policy.PodSelector == "<none>" || slices.Contains(words, row.Name)
				}
				if !selected {
					found = append(found, cluster+"/"+row.Name)
				}
			}
		}
	}
	return found
}

// outOfSync reads every application, since sync status cannot be selected. One with several sources has no revision column.
func (p peer) outOfSync() (found []string) {
	for _, cluster := range p.clusters {
		for _, row := range p.list(cluster, applications, nil) {
			if row.SyncStatus != "OutOfSync" {
				continue
			}
			if found = append(found, cluster+"/"+row.Name); row.Revision == "" {
				p.get(cluster, applications, row)
			}
		}
	}
	return found
}

func (p peer) workloadCounts() (found []string) {
	for _, cluster := range p.clusters {
		count := 0
		for _, k := range workloadKinds {
			count += len(p.list(cluster, k, nil))
		}
		found = append(found, fmt.Sprint(cluster, "/", count))
	}
	return found
}

func (p peer) imageDrift() (found []string) {
	images := map[string]string{}
	for _, cluster := range prodClusters {
		for _, k := range workloadKinds {
			for _, row := range p.list(cluster, k, nil) {
				if other, seen := images[row.Name]; seen && other != row.Images {
					found = append(found, row.Name)
				}
				images[row.Name] = row.Images
			}
		}
	}
	return found
}

// oomKilled reads every running pod, since restarts cannot be selected, and then one restarted pod of each workload.
func (p peer) oomKilled() (found []string) {
	for _, cluster := range p.clusters {
		restarted := map[string]tableRow{}
		for _, row := range p.list(cluster, pods, arguments{"fieldSelector": "status.phase!=Succeeded"}) {
			if fmt.Sprint(row.Restarts) != "0" {
				restarted[nameLabel.FindStringSubmatch(row.Labels)[1]] = row
			}
		}
		for name, row := range restarted {
			if strings.Contains(p.get(cluster, pods, row), "OOMKilled") {
				found = append(found, cluster+"/"+name)
			}
		}
	}
	return found
}

func (p peer) answers() [][]string {
	return [][]string{p.checkout(), p.unprotected(), p.workloadCounts(), p.outOfSync(), p.imageDrift(), p.oomKilled()}
}
