package backstage

import (
	"fmt"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// References lists every entity that a descriptor names, each with the field that names it.
func References(e *snapshot.Entity) []snapshot.Fact {
	var references []snapshot.Fact
	add := func(field string, refs ...string) {
		for _, ref := range refs {
			if ref != "" {
				references = append(references, snapshot.Fact{Value: ref, From: field})
			}
		}
	}
	add("owner", e.Owner.Value)
	add("system", e.System)
	add("domain", e.Domain)
	add("parent", e.Parent)
	add("children", e.Children...)
	add("members", e.Members...)
	add("memberOf", e.MemberOf...)
	add("dependsOn", e.DependsOn...)
	add("dependencyOf", e.DependencyOf...)
	add("providesApis", e.ProvidesAPIs...)
	add("consumesApis", e.ConsumesAPIs...)
	return references
}

// Some spells out the first few names and counts the rest.
func Some(names []string, few int) string {
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}
