package dump

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func TestASeriesComparesHiddenValuesForwardsOnly(t *testing.T) {
	var series Series
	var loaders []func() (*snapshot.Snapshot, []string, error)
	for i, day := range []int{1, 3, 2} {
		file := filepath.Join(t.TempDir(), "dump.yaml")
		text := fmt.Sprintf(`{kind: Secret, stringData: {password: p%d, user: app}, metadata: {name: db, creationTimestamp: "2026-01-01T00:00:00Z",
  managedFields: [{manager: vault, time: "2026-03-0%dT00:00:00Z", fieldsV1: {"f:stringData": {}}}]}}`, i, day)
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		loaders = append(loaders, series.Next(file, collector.Options{}))
	}
	var got []string
	for _, load := range slices.Backward(loaders) {
		snap, _, err := load()
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range snap.Changes {
			got = append(got, fmt.Sprint(c.Time.Day(), " ", c.Subject, " ", c.To, " ", c.By, " ", c.Seeded))
		}
	}
	want := []string{"2 stringData (hidden) vault true", "3 stringData[password] (changed) vault false", "1 stringData (hidden) vault true"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
