package kinds

import (
	"slices"
	"time"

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
	{GroupKind: ConfigMap, Resource: "configmaps", Versions: v1, Connected: true, Immediate: true, Behavior: config},
	{GroupKind: Secret, Resource: "secrets", Versions: v1, Connected: true, Immediate: true, Behavior: config},
}

var config = typed[*object.Config]{judge: judgeConfig, summarize: summarizeConfig}

func judgeConfig(c Cluster, config *object.Config) Judgement {
	var j Judgement
	if config.Certificate != nil {
		j = judgeValidity(c, *config.Certificate)
	}
	if !slices.ContainsFunc(c.EdgesTo(config.Ref()), func(e *snapshot.Edge) bool { return e.Type == snapshot.Uses }) {
		if j.AtRisk = nil; j.Status == snapshot.Degraded {
			j.Status, j.Message = snapshot.Unknown, j.Message+", and nothing that was read uses it"
		}
	}
	for _, w := range c.Users(config.Ref()) {
		if keys := w.MissingKeys(config); len(keys) > 0 {
			j.Verdict = verdict(snapshot.Degraded, reasons.MissingKey, config.Kind+" "+config.Name+" has no key "+keys[0]).Verdict
			break
		}
	}
	return j
}

// judgeValidity warns in a certificate's last week, but not before its last tenth: short-lived ones are renewed late by design.
func judgeValidity(c Cluster, validity object.Validity) Judgement {
	const warning = 7 * 24 * time.Hour
	if validity.NotAfter.IsZero() {
		return Judgement{}
	}
	j, e := healthy, c.Evidence()
	switch warnAt := validity.NotAfter.Add(-min(warning, validity.NotAfter.Sub(validity.NotBefore)/10)); {
	case e.Older(validity.NotAfter, 0):
		j = verdict(snapshot.Degraded, reasons.CertificateExpired, "its certificate has expired").since(validity.NotAfter)
	case e.Older(warnAt, 0):
		j.AtRisk = &snapshot.Verdict{Status: snapshot.Degraded, Reason: reasons.CertificateExpiring, Message: "its certificate expires at " + validity.NotAfter.Format(time.RFC3339)}
	}
	j.ExpiresAt = validity.NotAfter
	return j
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
