package kinds

import (
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// The kinds that hold configuration.
var (
	ConfigMap = snapshot.GroupKind{Kind: "ConfigMap"}
	Secret    = snapshot.GroupKind{Kind: "Secret"}
)

var configKinds = []*Kind{
	{GroupKind: ConfigMap, Resource: "configmaps", Versions: v1, Connected: true, Behavior: config},
	{GroupKind: Secret, Resource: "secrets", Versions: v1, Connected: true, Behavior: config},
}

var config = typed[*object.Config]{judge: judgeConfig, summarize: summarizeConfig}

func judgeConfig(c Cluster, config *object.Config) Judgement {
	for _, w := range c.Users(config.Ref()) {
		if keys := w.MissingKeys(config); len(keys) > 0 {
			return verdict(snapshot.Degraded, reasons.MissingKey, config.Kind+" "+config.Name+" has no key "+keys[0])
		}
	}
	return healthy
}

// MissingKeys returns the keys that the workload needs of a ConfigMap or Secret, and does not find.
func (w *Workload) MissingKeys(config *object.Config) []string {
	var keys []string
	for _, need := range w.Needs() {
		if need.In(w.Ref.Namespace) == config.Ref() && config.Malformed == "" && !need.Optional && need.Key != "" && len(config.Read(need.Key)) == 0 {
			keys = append(keys, need.Key)
		}
	}
	return keys
}

func summarizeConfig(config *object.Config) Summary {
	summary := Summary{Type: config.Type}
	for _, setting := range config.Settings {
		summary.Keys = append(summary.Keys, setting.Name)
	}
	return summary
}
