package collector

import "github.com/rollcall/rollcall/collector/health/rules"

// supersedeRuns keeps last week's failed backup from being a problem once a later one has succeeded.
func (inv *Inventory) supersedeRuns() {
	for _, objects := range inv.objects {
		series := map[name][]*rules.Result{}
		for n, obj := range objects {
			if run := obj.Metadata().Rule; run != nil && run.Series != "" {
				key := name{n.namespace, run.Series}
				series[key] = append(series[key], run)
			}
		}
		for _, runs := range series {
			rules.Supersede(runs)
		}
	}
}
