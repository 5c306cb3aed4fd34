package history

import (
	"context"
	"slices"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// sharedConfigs finds the settings that workloads share, in a push or as they were stored before it.
type sharedConfigs struct {
	records  Records
	pushed   map[string][]byte
	settings map[string][]snapshot.Setting
}

// expand gives two versions of a workload with the shared settings in which they may differ.
func (s *sharedConfigs) expand(ctx context.Context, before, after *snapshot.Workload) (_, _ *snapshot.Workload, err error) {
	if before == nil || after == nil || slices.Equal(before.SharedConfig, after.SharedConfig) {
		return before, after, nil
	}
	for _, id := range slices.Concat(before.SharedConfig, after.SharedConfig) {
		if _, known := s.settings[id]; known {
			continue
		}
		found := s.pushed
		if found[id] == nil {
			if found, err = s.records.Get(ctx, snapshot.SharedConfigTable, []string{id}); err != nil {
				return nil, nil, err
			}
		}
		config, err := decode[snapshot.SharedConfig](found[id])
		if err != nil {
			return nil, nil, err
		}
		if config != nil {
			s.settings[id] = config.Settings
		}
	}
	settings := func(id string) []snapshot.Setting { return s.settings[id] }
	return before.WithSharedConfig(settings), after.WithSharedConfig(settings), nil
}
