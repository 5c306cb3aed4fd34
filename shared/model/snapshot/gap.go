package snapshot

import "slices"

// GroupGap is the Kind of a gap that stands for every kind of an API group.
func GroupGap(group string) string { return "*." + group }

// Covers reports whether the absence of an object of the kind, in the namespace, may be due to the gap.
func (g Gap) Covers(kind GroupKind, namespace string) bool {
	names := []string{"", kind.Kind, kind.String(), GroupGap(kind.Group)}
	if kind.Group == "crd.projectcalico.org" {
		names[1] = "Calico" + kind.Kind
	}
	// A collector that is limited to some namespaces still reads what has none.
	excepted := slices.Contains(g.Except, namespace) || len(g.Except) > 0 && namespace == ""
	return slices.Contains(names, g.Kind) && (g.Namespace == "" || g.Namespace == namespace) && !excepted
}
