package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

// The roots and tables that other packages' roots read.
const (
	ResourceRoot    = "resource"
	ClusterRoot     = "cluster"
	NodeRoot        = "node"
	GitOpsRoot      = "gitops"
	HelmRoot        = "helm_release"
	EventRoot       = "event"
	ConnectedRoot   = "connected"
	ChangeRoot      = "change"
	EntityRoot      = "entity"
	RepositoryRoot  = "repository"
	DescriptorTable = "descriptor"
	UsageTable      = "usage"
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

var kindAbbreviations = map[string]string{
	"deploy": "deployment", "sts": "statefulset", "ds": "daemonset", "cj": "cronjob", "ro": "rollout", "po": "pod", "rs": "replicaset",
	"job": "job",
}

// WorkloadKind reads a kind as kubectl does, and gives it in lower case.
func WorkloadKind(word string) (kind string, known bool) {
	word, _, _ = strings.Cut(strings.ToLower(word), ".")
	for short, kind := range kindAbbreviations {
		if word == short || word == kind || word == kind+"s" {
			return kind, true
		}
	}
	return word, false
}
