package collector

import (
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// about keeps what addAlerts has noted.
func (s *survey) about(snap *snapshot.Snapshot) snapshot.About {
	about := snapshot.About{
		Static: s.options.Static, Environment: s.clusterEnvironment, Version: s.version, Metrics: s.metrics, ClusterUID: s.namespace("kube-system").UID,
		DigestKeyID: redact.Key(s.options.DigestKey).ID(), LogLinks: s.options.LogLinks,
		Alerts: snap.About.Alerts, Gaps: append(s.coverageGaps(snap), snap.About.Gaps...),
		ChangesCut: s.options.Journal.Cut(), NoManagedFields: s.options.Static && s.options.Journal.KnowsNoWriter(),
	}
	for _, alias := range s.options.Aliases {
		about.Aliases = append(about.Aliases, redact.URL(alias))
	}
	for _, app := range snap.GitOps {
		about.RemoteDestinations = append(about.RemoteDestinations, app.Destination)
	}
	about.Aliases, about.RemoteDestinations = set(about.Aliases), set(about.RemoteDestinations)
	for _, namespace := range s.List(kinds.Namespace) {
		if environment := environmentLabel(namespace.Metadata().Labels); environment != "" && environment != about.Environment {
			if about.NamespaceEnvironments == nil {
				about.NamespaceEnvironments = map[string]string{}
			}
			about.NamespaceEnvironments[namespace.Metadata().Name] = environment
		}
	}
	return about
}
