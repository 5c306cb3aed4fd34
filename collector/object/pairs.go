package object

import (
	"slices"
	"strings"
)

// Pair is a label or an annotation.
type Pair struct{ Name, Value string }

// Pairs are in the order of their names. Most objects have a few, and the smallest map takes the room of ten.
type Pairs []Pair

// PairsOf returns the entries of a map.
func PairsOf(m map[string]string) Pairs {
	pairs := slices.Grow(Pairs(nil), len(m))
	for name, value := range m {
		pairs = append(pairs, Pair{name, value})
	}
	pairs.sort()
	return pairs
}

func (ps Pairs) sort() {
	slices.SortFunc(ps, func(a, b Pair) int { return strings.Compare(a.Name, b.Name) })
}

// Lookup returns a name's value, and whether it is there.
func (ps Pairs) Lookup(name string) (string, bool) {
	i, found := slices.BinarySearchFunc(ps, name, func(p Pair, name string) int { return strings.Compare(p.Name, name) })
	if !found {
		return "", false
	}
	return ps[i].Value, true
}

// Get returns a name's value, or "".
func (ps Pairs) Get(name string) string {
	value, _ := ps.Lookup(name)
	return value
}

// Map returns a new map of the pairs.
func (ps Pairs) Map() map[string]string {
	m := make(map[string]string, len(ps))
	for _, p := range ps {
		m[p.Name] = p.Value
	}
	return m
}
