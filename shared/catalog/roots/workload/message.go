package workload

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/placement"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Teams share applications, and Argo CD and Flux name in their messages whichever workload fails.

// MessageField is a stored message that is null where withheld says so. That is asked only if policy hides some places.
func MessageField[R any](doc string, value func(*R) string, withheld func(f view.Frame, row uint32, message string) bool) view.Field[R] {
	field := view.PerRow[R](engine.String, facet.Message, doc, func(f view.Frame) func(uint32) column.Cell {
		stored := f.StoredCells(facet.Message)
		if seesEveryWorkload(f.View) {
			return stored
		}
		return func(row uint32) column.Cell {
			if message := stored(row); message != column.Null && !withheld(f, row, message.Text()) {
				return message
			}
			return column.Null
		}
	})
	field.Value = func(record *R) column.Cell { return column.Text(value(record)) }
	return field.Optional().Untrusted()
}

// workloadsRoot is the root whose policies say which workloads the caller may hear of.
func workloadsRoot(v *view.View) string {
	if v.May(view.ResourceRoot) {
		return view.ResourceRoot
	}
	return view.GitOpsRoot
}

func seesEveryWorkload(v *view.View) bool { return v.AllowsEveryPlace(workloadsRoot(v)) }

// MayNameHidden is for where an object's workloads are not at hand: any application's message may name a hidden one.
func MayNameHidden(v *view.View, object snapshot.Ref) bool {
	return placement.OriginOf(object, false).Application != "" && !seesEveryWorkload(v)
}

// NamesHidden reports whether a row's message names one of its workloads, or a pod of one, that the caller may not see.
func NamesHidden(f view.Frame, row uint32, workloadKeys []string, message string) bool {
	if seesEveryWorkload(f.View) {
		return false
	}
	words := strings.FieldsFunc(message, func(r rune) bool { return r != '-' && r != '.' && (r < '0' || r > '9') && (r < 'a' || r > 'z') })
	return slices.ContainsFunc(workloadKeys, func(key string) bool {
		namespace, rest, _ := strings.Cut(key, "/")
		kind, name, _ := strings.Cut(rest, "/")
		if !slices.ContainsFunc(words, func(word string) bool {
			return word == name || strings.HasPrefix(word, name+"-") || strings.HasPrefix(word, name+".")
		}) {
			return false
		}
		known, _ := snapshot.WorkloadKinds.Named(kind)
		at := f.Locate(row, snapshot.Ref{Group: known.Group, Kind: kind, Namespace: namespace, Name: name})
		return !f.View.MaySee(workloadsRoot(f.View), at.Cluster, at.Place)
	})
}
