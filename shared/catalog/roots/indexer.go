package roots

import (
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

// Indexer gives ingest the facets that the roots declare for each table.
func Indexer() ledger.Indexer {
	tables := indexer{}
	for _, root := range registry {
		if root.table != "" {
			tables[root.table] = root
		}
	}
	return tables
}

type indexer map[snapshot.Table]*Root

func (i indexer) Columns(table snapshot.Table) []string {
	if root := i[table]; root != nil {
		return root.indexed
	}
	return nil
}

func (i indexer) Bulky(table snapshot.Table) []string {
	if root := i[table]; root != nil {
		return root.bulky
	}
	return nil
}

func (i indexer) Row(table snapshot.Table, record []byte) ([]column.Cell, error) {
	if root := i[table]; root != nil {
		return root.index(record)
	}
	return nil, nil
}
