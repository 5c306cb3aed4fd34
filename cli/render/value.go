package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

type shape int

const (
	scalarShape shape = iota
	nullShape
	listShape
	objectShape
)

// value is a reply, or a part of one, with its members in the order that the catalog chose.
// Replies are printed by their shape, so that a newer endpoint's roots and fields show too.
type value struct {
	shape shape
	// key is the value's name within its object.
	key  string
	text string
	// isText tells a string from a number or a boolean.
	isText bool
	parts  []value
	// raw is a list or an object as it came.
	raw json.RawMessage
}

func parseValue(raw json.RawMessage) (value, error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	return readValue(decoder, raw)
}

// parseReadable parses a reply that a person will read.
func parseReadable(raw json.RawMessage) (value, error) {
	v, err := parseValue(raw)
	return readable(v), err
}

func readValue(decoder *json.Decoder, raw json.RawMessage) (value, error) {
	token, err := decoder.Token()
	if err != nil {
		return value{}, err
	}
	var v value
	switch token {
	case nil:
		return value{shape: nullShape}, nil
	case json.Delim('['):
		v.shape = listShape
	case json.Delim('{'):
		v.shape = objectShape
	default:
		_, isText := token.(string)
		return value{text: fmt.Sprint(token), isText: isText}, nil
	}
	start := decoder.InputOffset() - 1
	for decoder.More() {
		var key json.Token
		if v.shape == objectShape {
			if key, err = decoder.Token(); err != nil {
				return v, err
			}
		}
		part, err := readValue(decoder, raw)
		if err != nil {
			return v, err
		}
		part.key, _ = key.(string)
		v.parts = append(v.parts, part)
	}
	_, err = decoder.Token()
	v.raw = raw[start:decoder.InputOffset()]
	return v, err
}

// get is an object's member, or an empty scalar.
func (v value) get(key string) value {
	if i := slices.IndexFunc(v.parts, func(part value) bool { return part.key == key }); i >= 0 {
		return v.parts[i]
	}
	return value{}
}

func scalar(key, text string) value { return value{key: key, text: text} }

func (v value) has(keys ...string) bool {
	return v.shape == objectShape && len(v.only(keys...)) == len(keys)
}

func (v value) only(keys ...string) []value {
	return slices.DeleteFunc(slices.Clone(v.parts), func(part value) bool { return !slices.Contains(keys, part.key) })
}

func (v value) keys() []string {
	keys := make([]string, len(v.parts))
	for i, part := range v.parts {
		keys[i] = part.key
	}
	return keys
}

func (v value) without(keys ...string) value {
	v.parts = slices.DeleteFunc(slices.Clone(v.parts), func(part value) bool { return slices.Contains(keys, part.key) })
	return v
}

// holdsRows reports whether v is a list of objects.
func (v value) holdsRows() bool {
	return v.shape == listShape && len(v.parts) > 0 &&
		!slices.ContainsFunc(v.parts, func(part value) bool { return part.shape != objectShape })
}

// nestsRows reports whether there is a list of objects anywhere in v, which no one line shows well.
func (v value) nestsRows() bool {
	return !v.isCode() && (v.holdsRows() || slices.ContainsFunc(v.parts, value.nestsRows))
}

// inline is the value on one line.
func (v value) inline() string {
	switch {
	case v.shape == nullShape:
		return "unknown"
	case v.shape == scalarShape:
		return v.text
	case len(v.parts) == 0:
		return "none"
	case v.isCode():
		return v.code()
	}
	var texts []string
	for _, part := range v.without(untrustedKey).parts {
		text := part.inline()
		if len(part.parts) > 1 || part.shape == objectShape {
			text = "(" + text + ")"
		}
		if v.shape == objectShape {
			text = part.key + "=" + text
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, ", ")
}

// untrustedKey warns a model. A person needs no such mark, since all text is printed as text.
const untrustedKey = "untrusted_content"

// itemsKey holds a section's list, and says nothing that the section's name does not.
const itemsKey = "items"
