package snapshot

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
)

// SharedConfigTable holds SharedConfig.
const SharedConfigTable Table = "shared_config"

// SharedConfig is the keys of a large ConfigMap or Secret that many workloads read whole. It stands for
// a part of each one's Config, so that the keys are sent and stored once. It never changes: other keys get another ID.
type SharedConfig struct {
	Place
	ID       string    `json:"id"`
	Settings []Setting `json:"settings"`
}

// NewSharedConfig takes settings that are named as in Workload.Config.
func NewSharedConfig(namespace string, settings []Setting) SharedConfig {
	data, _ := json.Marshal(settings) // Strings and booleans always encode.
	digest := sha256.Sum256(append(data, namespace...))
	return SharedConfig{Place: Place{Namespace: namespace}, ID: hex.EncodeToString(digest[:8]), Settings: settings}
}

// Key implements Record.
func (c SharedConfig) Key() string { return c.ID }

// WithSharedConfig is a copy whose Config also has the settings that its SharedConfig stands for.
func (w Workload) WithSharedConfig(settings func(id string) []Setting) *Workload {
	w.Config = slices.Clone(w.Config)
	for _, id := range w.SharedConfig {
		w.Config = append(w.Config, settings(id)...)
	}
	slices.SortFunc(w.Config, func(a, b Setting) int { return cmp.Compare(a.Name, b.Name) })
	w.SharedConfig = nil
	return &w
}
