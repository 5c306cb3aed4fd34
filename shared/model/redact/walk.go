package redact

import (
	"encoding/json"
	"reflect"
	"sync"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// walker returns a masked copy of a value if anything in it has to change. It allocates nothing otherwise.
type walker func(g *Gate, v reflect.Value) (masked reflect.Value, changed bool)

type walkerKey struct {
	t     reflect.Type
	field string
}

var walkers sync.Map

// walkerOf returns the walker for a type, as the value of the named field.
func walkerOf(t reflect.Type, field string) walker {
	key := walkerKey{t, field}
	if found, ok := walkers.Load(key); ok {
		return found.(walker)
	}
	// It is built at first use, so that a type may hold itself.
	build := sync.OnceValue(func() walker { return newWalker(t, field) })
	found, _ := walkers.LoadOrStore(key, walker(func(g *Gate, v reflect.Value) (reflect.Value, bool) { return build()(g, v) }))
	return found.(walker)
}

func newWalker(t reflect.Type, field string) walker {
	switch {
	case t == reflect.TypeFor[snapshot.Place]():
		// Policies decide on a place, so no Secret's value may blank it out.
		walk := structWalker(t)
		return func(g *Gate, v reflect.Value) (reflect.Value, bool) {
			known, clean := g.known, g.clean
			g.known, g.clean = nil, nil
			defer func() { g.known, g.clean = known, clean }()
			return walk(g, v)
		}
	case t == reflect.TypeFor[json.RawMessage]():
		return func(g *Gate, v reflect.Value) (reflect.Value, bool) {
			if masked, changed := g.json(v.Bytes()); changed {
				return reflect.ValueOf(masked), true
			}
			return v, false
		}
	// The keys of NamespaceEnvironments are namespaces, and one may be called auth.
	case t == reflect.TypeFor[map[string]string]() && field != "NamespaceEnvironments":
		return func(g *Gate, v reflect.Value) (reflect.Value, bool) {
			masked, changed := g.labels(v.Interface().(map[string]string))
			return reflect.ValueOf(masked), changed
		}
	}
	switch t.Kind() {
	case reflect.String:
		if field == "Message" {
			return stringWalker(t, (*Gate).Message)
		}
		return stringWalker(t, (*Gate).text)
	case reflect.Struct:
		return structWalker(t)
	case reflect.Slice, reflect.Array:
		return listWalker(t, walkerOf(t.Elem(), field))
	case reflect.Map:
		return mapWalker(t, walkerOf(t.Key(), ""), walkerOf(t.Elem(), field))
	case reflect.Pointer, reflect.Interface:
		return indirectWalker(t, field)
	}
	return func(_ *Gate, v reflect.Value) (reflect.Value, bool) { return v, false }
}

func stringWalker(t reflect.Type, maskString func(*Gate, string) string) walker {
	return func(g *Gate, v reflect.Value) (reflect.Value, bool) {
		if v.Len() > 0 {
			if masked := maskString(g, v.String()); masked != v.String() {
				return reflect.ValueOf(masked).Convert(t), true
			}
		}
		return v, false
	}
}

func structWalker(t reflect.Type) walker {
	var indexes []int
	var walks []walker
	for field := range t.Fields() {
		if field.IsExported() && field.Tag.Get("json") != "-" && mayHoldText(field.Type) {
			indexes, walks = append(indexes, field.Index[0]), append(walks, walkerOf(field.Type, field.Name))
		}
	}
	return func(g *Gate, v reflect.Value) (reflect.Value, bool) {
		copied := false
		for i, index := range indexes {
			if masked, changed := walks[i](g, v.Field(index)); changed {
				if !copied {
					v, copied = shallowCopy(v), true
				}
				v.Field(index).Set(masked)
			}
		}
		return v, copied
	}
}

// mayHoldText is false for numbers and lists of them. Plain bytes are sketches, and never text.
func mayHoldText(t reflect.Type) bool {
	if t != reflect.TypeFor[json.RawMessage]() && (t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer) {
		t = t.Elem()
	}
	return t.Kind() > reflect.Complex128
}

func listWalker(t reflect.Type, walk walker) walker {
	return func(g *Gate, v reflect.Value) (reflect.Value, bool) {
		copied := false
		for i := range v.Len() {
			if masked, changed := walk(g, v.Index(i)); changed {
				if !copied && t.Kind() == reflect.Slice {
					v = reflect.AppendSlice(reflect.Zero(t), v)
				} else if !copied {
					v = shallowCopy(v)
				}
				copied = true
				v.Index(i).Set(masked)
			}
		}
		return v, copied
	}
}

func mapWalker(t reflect.Type, walkKey, walkValue walker) walker {
	return func(g *Gate, v reflect.Value) (reflect.Value, bool) {
		if v.Len() == 0 {
			return v, false
		}
		copied, anyChanged := reflect.MakeMapWithSize(t, v.Len()), false
		for key, value := range v.Seq2() {
			key, keyChanged := walkKey(g, key)
			value, valueChanged := walkValue(g, value)
			copied.SetMapIndex(key, value)
			anyChanged = anyChanged || keyChanged || valueChanged
		}
		return copied, anyChanged
	}
}

func indirectWalker(t reflect.Type, field string) walker {
	return func(g *Gate, v reflect.Value) (reflect.Value, bool) {
		if v.IsNil() {
			return v, false
		}
		masked, changed := walkerOf(v.Elem().Type(), field)(g, v.Elem())
		switch {
		case !changed:
			return v, false
		case t.Kind() == reflect.Pointer:
			return shallowCopy(masked).Addr(), true
		}
		return masked, true
	}
}

func shallowCopy(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}
