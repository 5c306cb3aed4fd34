// Package backstage is the vocabulary of service descriptors: references, annotations, tiers and
// repository URLs, spelled alike by the collector that reads them and the server that joins them.
package backstage

import (
	"cmp"
	"fmt"
	"strings"
)

// DefaultNamespace is the Backstage namespace of an entity that names none.
const DefaultNamespace = "default"

// The kinds of entity, as references spell them.
const (
	Component = "component"
	API       = "api"
	Resource  = "resource"
	System    = "system"
	Domain    = "domain"
	Group     = "group"
	User      = "user"
)

// Ref names an entity. Its parts are in lower case, because Backstage compares them so.
type Ref struct{ Kind, Namespace, Name string }

// ParseRef reads "[kind:][namespace/]name", taking the parts left out from the defaults.
func ParseRef(text, defaultKind, defaultNamespace string) (Ref, error) {
	ref := Ref{Kind: defaultKind, Namespace: defaultNamespace, Name: strings.ToLower(strings.TrimSpace(text))}
	// A colon after the slash belongs to the name.
	if kind, rest, ok := strings.Cut(ref.Name, ":"); ok && !strings.Contains(kind, "/") {
		ref.Kind, ref.Name = strings.TrimSpace(kind), rest
	}
	if namespace, name, ok := strings.Cut(ref.Name, "/"); ok {
		ref.Namespace, ref.Name = strings.TrimSpace(namespace), name
	}
	ref.Name = strings.TrimSpace(ref.Name)
	if ref.Kind == "" || ref.Namespace == "" || ref.Name == "" {
		return Ref{}, fmt.Errorf("%q is not an entity reference, which is written [kind:][namespace/]name", text)
	}
	return ref, nil
}

// SplitRef takes apart a reference that String wrote.
func SplitRef(text string) Ref {
	kind, rest, _ := strings.Cut(text, ":")
	namespace, name, _ := strings.Cut(rest, "/")
	return Ref{Kind: kind, Namespace: namespace, Name: name}
}

// OwnerRef reads an owner. One spelled as in CODEOWNERS, "@org/team" or "@person", is understood too.
func OwnerRef(text, namespace string) (Ref, error) {
	handle, isHandle := strings.CutPrefix(strings.TrimSpace(text), "@")
	if !isHandle {
		return ParseRef(text, Group, cmp.Or(namespace, DefaultNamespace))
	}
	if slash := strings.LastIndex(handle, "/"); slash >= 0 {
		return ParseRef(handle[slash+1:], Group, DefaultNamespace)
	}
	return ParseRef(handle, User, DefaultNamespace)
}

// String is the full form, "kind:namespace/name".
func (r Ref) String() string { return r.Kind + ":" + r.Namespace + "/" + r.Name }

// Short leaves out the parts that are the default, so that ParseRef gives r back.
func (r Ref) Short(defaultKind string) string {
	if r.Name == "" {
		return ""
	}
	short := r.Name
	if r.Namespace != DefaultNamespace {
		short = r.Namespace + "/" + short
	}
	if r.Kind != defaultKind {
		short = r.Kind + ":" + short
	}
	return short
}
