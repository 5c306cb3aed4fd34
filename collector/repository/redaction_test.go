package repository

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestNoPlantedSecretLeaves(t *testing.T) {
	token := "glrt-" + strings.Repeat("CANARY1x", 3)
	snap, notes := load(t, tree{
		"CODEOWNERS":            "/" + token + " @a/b\n",
		"docs/" + token + ".md": "# Access\n\n**Password:** CANARY-bold\n\n| API token | `CANARY-7able` |\n",
	})
	all, err := json.Marshal(snap)
	if err != nil || len(snap.Docs) != 1 || len(snap.Repositories[0].CodeOwners) != 1 || strings.Contains(string(all)+notes, "CANARY") {
		t.Errorf("%s %s %v", all, notes, err)
	}
}
