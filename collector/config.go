package collector

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// An object's keys get a record of their own if there are so many of them, and so many workloads read them all.
const (
	minSharedKeys    = 16
	minSharedReaders = 4
)

// listConfig gives each workload the keys of the ConfigMaps and Secrets that its pods read, and returns those that are shared.
func (s *survey) listConfig() []snapshot.SharedConfig {
	readers := map[*object.Config]int{}
	for _, w := range s.workloads {
		for config, keys := range s.configRead(w) {
			if slices.Contains(keys, "") && len(config.Settings) >= minSharedKeys {
				readers[config]++
			}
		}
	}
	shared := map[*object.Config]snapshot.SharedConfig{}
	for _, w := range s.workloads {
		var settings []snapshot.Setting
		for config, keys := range s.configRead(w) {
			if !slices.Contains(keys, "") || readers[config] < minSharedReaders {
				settings = append(settings, settingsOf(config, keys...)...)
				continue
			}
			if _, listed := shared[config]; !listed {
				shared[config] = snapshot.NewSharedConfig(config.Namespace, settingsOf(config, ""))
			}
			w.Record.SharedConfig = append(w.Record.SharedConfig, shared[config].ID)
		}
		slices.Sort(w.Record.SharedConfig)
		slices.SortFunc(settings, func(a, b snapshot.Setting) int { return cmp.Compare(a.Name, b.Name) })
		w.Record.Config = atMost(maxConfigKeys, slices.Compact(settings))
	}
	return byKey(slices.Collect(maps.Values(shared)))
}

// configRead gives the keys that a workload's pods read of each object. An empty key is all of them.
func (s *survey) configRead(w *workload) map[*object.Config][]string {
	read := map[*object.Config][]string{}
	for _, need := range w.Needs() {
		if config := kinds.Get[*object.Config](s, need.In(w.Ref.Namespace)); config != nil && config.Malformed == "" && !need.Pull {
			read[config] = append(read[config], need.Key)
		}
	}
	return read
}

func settingsOf(config *object.Config, keys ...string) (settings []snapshot.Setting) {
	for _, key := range keys {
		for _, setting := range atMost(maxConfigKeys, config.Read(key)) {
			setting.Name = config.Kind + "/" + config.Name + "/" + setting.Name
			settings = append(settings, setting)
		}
	}
	return settings
}
