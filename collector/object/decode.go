// Package object holds Kubernetes objects cut down to the fields that Rollcall needs.
//
// The structs are the allow-list: what they do not name is never kept, and values are redacted
// while they are decoded. Decoding is tolerant, because dumps are typed by people and custom
// resources come in many versions. A field of the wrong shape marks its object as malformed.
package object

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Object is a decoded object of any kind.
type Object interface{ Metadata() *Meta }

// Reducer is an object that has more to drop or derive once its fields are read.
type Reducer interface{ Reduce(*Decoder) }

// ErrNoName is the one fault that makes an object useless.
var ErrNoName = errors.New("the object has no metadata.name")

// Decoder turns JSON into objects. It is safe for concurrent use.
type Decoder struct {
	key     redact.Key
	options json.Options

	mu sync.Mutex
	// newest is the latest time read from the object in hand.
	newest   time.Time
	interned interner
}

// NewDecoder returns a decoder that makes digests of values under key.
func NewDecoder(key redact.Key) *Decoder {
	d := &Decoder{key: key}
	d.options = json.JoinOptions(
		json.MatchCaseInsensitiveNames(true),
		jsontext.AllowDuplicateNames(true),
		jsontext.AllowInvalidUTF8(true),
		json.WithUnmarshalers(json.JoinUnmarshalers(
			json.UnmarshalFromFunc(d.decodeSharedString),
			json.UnmarshalFromFunc(decodeInt),
			json.UnmarshalFromFunc(decodeBool),
			json.UnmarshalFromFunc(d.decodeTime),
		)),
	)
	return d
}

// Decode reads one object of a kind into an empty struct. A Secret or ConfigMap that
// Helm keeps a release in gives a *Release.
func (d *Decoder) Decode(kind snapshot.GroupKind, obj Object, raw []byte) (Object, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.newest = time.Time{}

	meta := obj.Metadata()
	d.Unmarshal(raw, obj, meta)
	if meta.Name == "" {
		return nil, ErrNoName
	}
	meta.Group, meta.Kind, meta.Labels = kind.Group, kind.Kind, PairsOf(meta.AllLabels)
	if config, ok := obj.(*Config); ok && config.holdsRelease() {
		obj = d.release(config)
	}
	readTyped(obj, raw)
	if r, ok := obj.(Reducer); ok {
		r.Reduce(d)
	}
	meta = obj.Metadata()
	meta.findRemovedAPI(raw)
	meta.dropAnnotations()
	meta.Labels, meta.Annotations = shareList(&d.interned.pairs, meta.Labels), shareList(&d.interned.pairs, meta.Annotations)
	meta.AllLabels, meta.Secrets = nil, shareList(&d.interned.secrets, meta.Secrets)
	meta.Newest = d.newest
	return obj, nil
}

// Unmarshal notes in meta where the JSON does not fit. It keeps the field's path and never the
// error's text, which can quote a value.
func (d *Decoder) Unmarshal(raw []byte, into any, meta *Meta) {
	const maxPath = 120
	// Only the legacy mode goes on past a field of the wrong type, and only the other says where it is.
	if json.Unmarshal(raw, into, d.options, jsonv1.ReportErrorsWithLegacySemantics(true)) == nil {
		return
	}
	meta.Malformed = "a field"
	err := json.Unmarshal(raw, reflect.New(reflect.TypeOf(into).Elem()).Interface(), d.options)
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok && mismatch.JSONPointer != "" {
		meta.Malformed = redact.Text(strings.Join(slices.Collect(mismatch.JSONPointer.Tokens()), "."), maxPath)
	}
}

// Fits decodes JSON that may be of any shape, and reports whether it is of this one.
func (d *Decoder) Fits(raw []byte, into any) bool { return json.Unmarshal(raw, into, d.options) == nil }
