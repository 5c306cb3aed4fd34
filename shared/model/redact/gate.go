package redact

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// maxGrowth is how long masks may make a short text. A longer one does not grow.
const maxGrowth = 600

// Gate masks every string of a value on its way out, whatever its type, so that a new field is
// covered before anyone thinks of it. The same string is masked alike wherever it stands, which
// keeps keys and references in step. A Gate is for one snapshot and one goroutine.
type Gate struct {
	known *Known
	// clean holds hashes of strings that passed unchanged, each in the slot that it selects. Most strings repeat.
	clean []uint64
}

// NewGate returns a gate that also masks the known values, if there are any.
func NewGate(known *Known) *Gate { return &Gate{known: known} }

// Snapshot masks all but the source's name, which its token is bound to. It writes to the
// snapshot's own tables, and copies any map or slice below them that has to change.
func (g *Gate) Snapshot(snap *snapshot.Snapshot) {
	const cacheSlots = 1 << 13
	if g.clean == nil {
		g.clean = make([]uint64, cacheSlots)
	}
	source, packed := snap.Source, snap.Packed
	snap.Packed = nil
	for _, field := range reflect.ValueOf(snap).Elem().Fields() {
		if !field.CanSet() || field.IsZero() {
			continue
		}
		if field.Kind() == reflect.Slice && field.Type().Elem().Implements(reflect.TypeFor[snapshot.Record]()) {
			g.table(field)
		} else if masked, changed := walkerOf(field.Type(), "")(g, field); changed {
			field.Set(masked)
		}
	}
	snap.Source, snap.Packed = source, packed
}

func (g *Gate) table(records reflect.Value) {
	key := func(record reflect.Value) string { return record.Interface().(snapshot.Record).Key() }
	walk, rekeyed := walkerOf(records.Type().Elem(), ""), false
	for i := range records.Len() {
		if masked, changed := walk(g, records.Index(i)); changed {
			rekeyed = rekeyed || key(masked) != key(records.Index(i))
			records.Index(i).Set(masked)
		}
	}
	if !rekeyed {
		return
	}
	// Two names that were tokens are now one, and ingest refuses a key that comes twice.
	byKey := map[string]reflect.Value{}
	for _, record := range records.Seq2() {
		byKey[key(record)] = record
	}
	unique := reflect.MakeSlice(records.Type(), 0, len(byKey))
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		unique = reflect.Append(unique, byKey[k])
	}
	records.Set(unique)
}

// Pass returns a value with its strings masked, and leaves the original as it is.
func Pass[T any](g *Gate, value T) T {
	if masked, changed := walkerOf(reflect.TypeFor[T](), "")(g, reflect.ValueOf(&value).Elem()); changed {
		return masked.Interface().(T)
	}
	return value
}

// Message masks free text, even if it is a single word.
func (g *Gate) Message(s string) string {
	plain := printable(s)
	return truncate(mask(plain, append(find(plain), g.known.find(plain)...)), max(len(s), maxGrowth))
}

// text masks any other string. In an identifier, such as a name, an image or a field's path, a
// colon assigns nothing, and a Secret that holds the same word does not make it secret.
func (g *Gate) text(s string) string {
	identifier, plain := classify(s)
	if plain {
		return s
	}
	var slot *uint64
	hash := keyedHash(s)
	if g.clean != nil {
		if slot = &g.clean[hash%uint64(len(g.clean))]; *slot == hash {
			return s
		}
	}
	var masked string
	if identifier {
		masked = g.identifier(s)
	} else {
		masked = g.Message(s)
	}
	if slot != nil && masked == s {
		*slot = hash
	}
	return masked
}

func (g *Gate) identifier(s string) string {
	// Generated names and ids have one letter case.
	spans := findTokens(s, s != strings.ToLower(s) && s != strings.ToUpper(s))
	if strings.Contains(s, "@") || strings.Contains(s, "eyJ") {
		spans = append(spans, findShapes(s, credentialShapes)...)
	}
	if looksGenerated(s) {
		spans = append(spans, slices.DeleteFunc(g.known.find(s), func(at span) bool {
			return !looksGenerated(s[at.start:at.end]) || isHash(s[at.start:at.end])
		})...)
	}
	return mask(s, spans)
}

// classify reports whether s is an identifier, and whether it is so plain that it can hold no secret.
func classify(s string) (identifier, plain bool) {
	run, longest, capitals := 0, 0, 0
	for i := range len(s) {
		switch c := s[i]; {
		case isLower(c), isDigit(c):
			run++
		case isUpper(c):
			run, capitals = run+1, capitals+1
		case c == '-', c == '.', c == '/', c == '_', c == ':' && byteAt(s, i+1) != '/', c == '[', c == ']', c == '#', c == '+', c == '*', c == '~':
			run = 0
		case c == '@':
			run, capitals = 0, capitals+1
		default:
			return false, false
		}
		longest = max(longest, run)
	}
	return true, longest < shortestKnownSecret && len(s) < longRun || capitals == 0 && (longest < longRun || len(s) == 2*digestBytes && isHex(s))
}

// labels masks a map's keys and values, and the whole of a value whose key is a secret name.
func (g *Gate) labels(labels map[string]string) (map[string]string, bool) {
	for name, value := range labels {
		if g.text(name) == name && g.label(name, value) == value {
			continue
		}
		masked := make(map[string]string, len(labels))
		for _, name := range slices.Sorted(maps.Keys(labels)) {
			masked[g.text(name)] = g.label(name, labels[name])
		}
		return masked, true
	}
	return labels, false
}

func (g *Gate) label(name, value string) string {
	if g.secretName(name) && isSecretLabel(name, value) {
		return Mask
	}
	return g.text(value)
}

// secretName is SecretName behind the cache.
func (g *Gate) secretName(name string) bool {
	if g.clean == nil {
		return SecretName(name)
	}
	hash := ^keyedHash(name)
	slot := &g.clean[hash%uint64(len(g.clean))]
	if *slot != hash && !SecretName(name) {
		*slot = hash
	}
	return *slot != hash
}

// json masks the strings of a JSON text, and keeps its layout. A value under a secret name is masked
// whole among labels and selectors, and elsewhere unless it could be the name of a Secret or of its key.
func (g *Gate) json(raw json.RawMessage) (json.RawMessage, bool) {
	text := string(raw)
	var masked []byte
	done, name := 0, ""
	parents := make([]string, 1, 16)
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '{':
			parents = append(parents, name)
		case '}':
			name, parents = parents[len(parents)-1], parents[:max(1, len(parents)-1)]
		case '"':
			end := i + closingQuote(text[i:], `"`)
			value := unquoteJSON(text[i:end])
			result := g.text(value)
			if byteAt(text, runEnd(text, end, oneOf(" \t\r\n"))) == ':' {
				name = value
			} else if g.secretName(name) && isSecretMember(parents[len(parents)-1], name, value) {
				result = Mask
			}
			if result != value {
				quoted, _ := json.Marshal(result) // A string always can be.
				masked, done = append(append(masked, text[done:i]...), quoted...), end
			}
			i = end - 1
		}
	}
	if masked == nil {
		return raw, false
	}
	return append(masked, text[done:]...), true
}

func unquoteJSON(quoted string) string {
	if !strings.Contains(quoted, `\`) {
		return strings.Trim(quoted, `"`)
	}
	var value string
	_ = json.Unmarshal([]byte(quoted), &value) // Text that is not JSON fails later, when its record is written.
	return value
}

func isSecretMember(parent, name, value string) bool {
	holder := lastWord(parent)
	isLabel := holder == "labels" || holder == "selector" || holder == "annotations"
	return isSecretLabel(name, value) && (isLabel || gradeName(lastWord(name)) == password || looksGenerated(value))
}
