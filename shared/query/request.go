package query

import (
	"cmp"
	"slices"
)

// The limits of a request. Each is far above what a person or an agent asks in earnest.
const (
	MaxRequestBytes = 64 << 10
	MaxTerms        = 64
	MaxValues       = 1000
	MaxNesting      = 4
	MaxFields       = 64
	MaxGroupBy      = 4
	MaxOrderBy      = 4
	MaxSearchWords  = 16
	MaxIDBytes      = 1024
	// MaxLimit is the most rows of one reply.
	MaxLimit = 500
)

// The sizes that a reply keeps to. Some clients cut a tool's result at 10 KB.
const (
	ReplyBytes      = 9_000
	LargeReplyBytes = 64_000
)

// Request is a query that is well formed, but not yet checked against a root.
type Request struct {
	From      string
	Where     Where
	Search    string
	Aggregate *Aggregate
	Select    []string
	Expand    []string
	OrderBy   []Order
	// Limit is 0 when none was given.
	Limit  int
	Cursor string
	// At is a time, or a time ago, to answer as of.
	At string
	// Remember makes the reply the person's numbered listing.
	Remember bool
}

// Where holds when all its terms do, and one branch of each AnyOf.
type Where struct {
	Terms []Term
	AnyOf [][]Where
}

// Term compares a facet with values, which stay text until the facet's type is known.
type Term struct {
	Field  string
	Op     Op
	Values []string
	// Bare marks a selector's "name" or "!name", which tests a boolean's value and not its presence.
	Bare bool
}

// Op is a comparison.
type Op string

// The comparisons.
const (
	Eq       Op = "eq"
	Ne       Op = "ne"
	In       Op = "in"
	NotIn    Op = "not_in"
	Gt       Op = "gt"
	Gte      Op = "gte"
	Lt       Op = "lt"
	Lte      Op = "lte"
	Contains Op = "contains"
	Prefix   Op = "prefix"
	Exists   Op = "exists"
)

// Ops lists every comparison.
var Ops = []Op{Eq, Ne, In, NotIn, Gt, Gte, Lt, Lte, Contains, Prefix, Exists}

// Aggregate folds rows into groups.
type Aggregate struct {
	Op      Fold
	Field   string
	GroupBy []string
}

// Fold is what an aggregate computes.
type Fold string

// The folds.
const (
	Count         Fold = "count"
	CountDistinct Fold = "count_distinct"
	Sum           Fold = "sum"
	Avg           Fold = "avg"
	Min           Fold = "min"
	Max           Fold = "max"
)

// Folds lists every fold.
var Folds = []Fold{Count, CountDistinct, Sum, Avg, Min, Max}

// Order is one sort key.
type Order struct {
	Field      string
	Descending bool
}

// Equals is the condition that a facet has one of the values.
func Equals(field string, values ...string) Where {
	return Where{Terms: []Term{{Field: field, Op: In, Values: values}}}
}

// And is the condition that both hold.
func (w Where) And(other Where) Where {
	both := Where{Terms: slices.Concat(w.Terms, other.Terms), AnyOf: slices.Concat(w.AnyOf, other.AnyOf)}
	// One order, however the request spelled it, keeps hints and cursors the same.
	slices.SortStableFunc(both.Terms, func(a, b Term) int {
		return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.Op, b.Op))
	})
	return both
}

// AllTerms lists the terms at every depth.
func (w Where) AllTerms() []Term {
	terms := slices.Clone(w.Terms)
	for _, branches := range w.AnyOf {
		for _, branch := range branches {
			terms = append(terms, branch.AllTerms()...)
		}
	}
	return terms
}

// Mark names a thing, so that @name can stand for it.
type Mark struct {
	Name        string `json:"name"`
	Root        string `json:"root,omitempty"`
	ID          string `json:"id"`
	Cluster     string `json:"cluster,omitempty"`
	Namespace   string `json:"namespace,omitempty"`
	Environment string `json:"environment,omitempty"`
}
