// Package rules judges objects of kinds that Rollcall has no Go code for: by a CEL rule where the
// kind has one, and otherwise by the conventions of Kubernetes APIs.
//
// An object is evaluated once, whole, as it is decoded. What is kept is a small Result, which
// gives a verdict for any time.
package rules

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/rollcall/rollcall/policies/health"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// maxFileBytes is the size of a ConfigMap, which is how rules reach a collector.
const maxFileBytes = 1 << 20

// Kind is a kind that a rule names.
type Kind struct {
	snapshot.GroupKind
	Resource      string
	ClusterScoped bool
	// HoldsCredentials is true when the kind's API has a field for a password or key in the clear.
	HoldsCredentials bool
}

// Set holds rules by kind. A nil Set is the built-in one. It is safe for concurrent use.
type Set struct {
	// rules has an empty Kind for a rule that covers a whole group, whose name may begin with "*.".
	rules  map[snapshot.GroupKind]*rule
	kinds  map[snapshot.GroupKind]Kind
	faults []error
}

// Builtin returns the rules that ship with Rollcall. Their expressions are compiled on first use.
var Builtin = sync.OnceValue(func() *Set {
	s := &Set{rules: map[snapshot.GroupKind]*rule{}, kinds: map[snapshot.GroupKind]Kind{}}
	_, _ = s.readFolder(health.Rules) // an embedded folder can always be listed
	return s
})

// Load adds the rules in a folder to the built-in ones, and replaces those of the same kinds. It
// fails only if the folder cannot be listed: see Faults. With no folder it returns nil.
func Load(folder string) (*Set, error) {
	if folder == "" {
		return nil, nil
	}
	s := &Set{rules: maps.Clone(Builtin().rules), kinds: maps.Clone(Builtin().kinds)}
	added, err := s.readFolder(os.DirFS(folder))
	if err != nil {
		return nil, fmt.Errorf("reading the health rules in %s: %w", folder, cmp.Or(errors.Unwrap(err), err))
	}
	for _, r := range added {
		if err := r.compile(); err != nil {
			s.faults = append(s.faults, err)
		}
	}
	if len(added) == 0 && len(s.faults) == 0 {
		s.faults = append(s.faults, fmt.Errorf("%s has no .yaml file with a rule in it", folder))
	}
	return s, nil
}

// Faults lists the loaded files and rules that are broken. The others work all the same.
func (s *Set) Faults() []error {
	if s == nil {
		return nil
	}
	return s.faults
}

func (s *Set) readFolder(folder fs.FS) (added []*rule, err error) {
	entries, err := fs.ReadDir(folder, ".")
	for _, entry := range entries {
		name := entry.Name()
		// A mounted ConfigMap keeps a second copy of its files under hidden names.
		if strings.HasPrefix(name, ".") || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name))) {
			continue
		}
		nodes, err := readRules(folder, name)
		if err != nil {
			s.faults = append(s.faults, fmt.Errorf("%s: %w", name, err))
		}
		for _, node := range nodes {
			r := parseRule(name, node)
			s.add(r)
			added = append(added, r)
		}
	}
	return added, err
}

// readRules takes each document of a file for a rule, or a list of them.
func readRules(folder fs.FS, name string) (nodes []*yaml.Node, err error) {
	if info, err := fs.Stat(folder, name); err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileBytes) {
		return nil, fmt.Errorf("not a regular file of at most %d bytes", maxFileBytes)
	}
	text, err := fs.ReadFile(folder, name)
	if err != nil {
		return nil, err
	}
	for dec := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := dec.Decode(&document); errors.Is(err, io.EOF) {
			return nodes, nil
		} else if err != nil {
			return nodes, err
		}
		if top := document.Content[0]; top.Kind == yaml.SequenceNode {
			nodes = append(nodes, top.Content...)
		} else if top.ShortTag() != "!!null" {
			nodes = append(nodes, top)
		}
	}
}

func (s *Set) add(r *rule) {
	names := slices.Concat(r.Kinds, r.ClusterKinds)
	for _, group := range r.Groups {
		if len(names) == 0 {
			s.rules[snapshot.GroupKind{Group: group}] = r
		}
		for _, name := range names {
			kind := snapshot.GroupKind{Group: group, Kind: name}
			s.rules[kind] = r
			if !strings.HasPrefix(group, "*") {
				s.kinds[kind] = Kind{
					GroupKind: kind, Resource: cmp.Or(r.Resources[name], Plural(name)), HoldsCredentials: slices.Contains(r.Credentials, name),
					ClusterScoped: slices.Contains(r.ClusterKinds, name) || s.kinds[kind].ClusterScoped,
				}
			}
		}
	}
}

// Plural guesses the resource name of a kind, as controller-gen does.
func Plural(kind string) string {
	name := strings.ToLower(kind)
	switch stem := strings.TrimSuffix(name, "y"); {
	case slices.ContainsFunc([]string{"s", "x", "ch", "sh"}, func(end string) bool { return strings.HasSuffix(name, end) }):
		return name + "es"
	case stem != name && strings.TrimRight(stem, "aeiou") == stem:
		return stem + "ies"
	}
	return name + "s"
}

func (s *Set) orBuiltin() *Set {
	if s == nil {
		return Builtin()
	}
	return s
}

// Kind describes a kind that a rule names.
func (s *Set) Kind(kind snapshot.GroupKind) (Kind, bool) {
	found, ok := s.orBuiltin().kinds[kind]
	return found, ok
}

// Kinds lists the kinds that rules name, by group and kind.
func (s *Set) Kinds() []Kind {
	return slices.SortedFunc(maps.Values(s.orBuiltin().kinds), func(a, b Kind) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
	})
}

// find returns the most specific rule for a kind, or nil.
func (s *Set) find(kind snapshot.GroupKind) *rule {
	for group, rest := kind.Group, kind.Group; ; group = "*." + rest {
		if r := cmp.Or(s.rules[snapshot.GroupKind{Group: group, Kind: kind.Kind}], s.rules[snapshot.GroupKind{Group: group}]); r != nil {
			return r
		}
		var more bool
		if _, rest, more = strings.Cut(rest, "."); !more {
			return nil
		}
	}
}

// Evaluate judges an object, given as JSON. It returns nil when there is nothing to say, and for a Secret.
func (s *Set) Evaluate(kind snapshot.GroupKind, raw []byte) *Result {
	if strings.EqualFold(kind.Kind, "Secret") && kind.Group == "" {
		return nil
	}
	s = s.orBuiltin()
	doc, err := parseDocument(raw)
	if err != nil {
		return nil
	}
	var result *Result
	if r := s.find(kind); r != nil {
		result = r.evaluate(doc, s)
	} else if result = byConvention(doc); result.JudgedBy == "" && result.Wanted == nil {
		return nil
	}
	result.finish(doc)
	return result
}
