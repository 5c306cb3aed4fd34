package ledger

import (
	"fmt"
	"hash/fnv"
	"strconv"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Indexer says which facets of a record go into its table's index. It is used concurrently.
// A source is indexed again at its next push when any table's column names change.
type Indexer interface {
	Columns(table snapshot.Table) []string
	// Bulky names those of Columns that take many bytes and that most queries do without.
	Bulky(table snapshot.Table) []string
	// Row gives one cell for each of Columns.
	Row(table snapshot.Table, record []byte) ([]column.Cell, error)
}

func columnsDigest(indexer Indexer) string {
	digest := fnv.New64a()
	digest.Write([]byte{Format})
	for _, table := range snapshot.Tables {
		digest.Write(fmt.Appendf(nil, "%s%q", table, indexer.Columns(table)))
	}
	return strconv.FormatUint(digest.Sum64(), 36)
}
