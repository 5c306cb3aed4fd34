package view

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/shared/catalog/placement"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

// The roots and tables that other packages' roots read.
const (
	ResourceRoot    = placement.ResourceRoot
	ClusterRoot     = "cluster"
	NodeRoot        = placement.NodeRoot
	GitOpsRoot      = placement.GitOpsRoot
	HelmRoot        = placement.HelmRoot
	EventRoot       = "event"
	ConnectedRoot   = placement.ConnectedRoot
	ChangeRoot      = "change"
	ObjectRoot      = "object"
	ProblemRoot     = "problem"
	EntityRoot      = "entity"
	ProposalRoot    = "proposal"
	RepositoryRoot  = "repository"
	DescriptorTable = "descriptor"
	// ObjectTable is object as a walk over edges reads it, with no right but that to each row's origin.
	ObjectTable = "linked_object"
	EdgeTable   = "edge"
	UsageTable  = "usage"
)

// Indexer gives ingest the facets that the roots declare for each table.
type Indexer = ledger.Indexer

// Registry is all the roots of a catalog. It is an Indexer.
type Registry struct {
	roots   []*Root
	byName  map[string]*Root
	byTable map[snapshot.Table]*Root
}

// NewRegistry takes roots in the order in which callers see them.
func NewRegistry(roots ...*Root) *Registry {
	r := &Registry{roots: roots, byName: map[string]*Root{}, byTable: map[snapshot.Table]*Root{}}
	for _, root := range roots {
		r.byName[root.Name], r.byTable[root.table] = root, root
	}
	return r
}

// Public lists the roots that callers can name.
func (r *Registry) Public() []*Root {
	return slices.DeleteFunc(slices.Clone(r.roots), func(root *Root) bool { return root.GuardedBy != "" })
}

func (r *Registry) stored(table snapshot.Table) *Root { return cmp.Or(r.byTable[table], &unindexed) }

// unindexed stands in for the root of a table that none reads.
var unindexed = Root{index: func([]byte) ([]column.Cell, error) { return nil, nil }}

// Columns implements Indexer.
func (r *Registry) Columns(table snapshot.Table) []string { return r.stored(table).indexed }

// Bulky implements Indexer.
func (r *Registry) Bulky(table snapshot.Table) []string { return r.stored(table).Bulky }

// Row implements Indexer.
func (r *Registry) Row(table snapshot.Table, record []byte) ([]column.Cell, error) {
	return r.stored(table).index(record)
}
