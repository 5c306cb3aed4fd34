package query

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
)

// Object is a JSON object whose keys are chosen at run time and keep the order they were set in.
type Object struct {
	members []byte
}

// usualBytes holds most objects without growing.
const usualBytes = 256

// SetText is Set for a string, without the allocation of boxing it.
func (o *Object) SetText(key, text string) {
	o.begin(key)
	o.members = appendText(o.members, text)
}

func (o *Object) begin(key string) {
	if len(o.members) > 0 {
		o.members = append(o.members, ',')
	} else {
		o.members = make([]byte, 0, usualBytes)
	}
	o.members = append(appendText(o.members, key), ':')
}

// Set adds a member.
func (o *Object) Set(key string, value any) {
	o.begin(key)
	switch value := value.(type) {
	case string:
		o.members = appendText(o.members, value)
	case int:
		o.members = strconv.AppendInt(o.members, int64(value), 10)
	case json.RawMessage:
		o.members = append(o.members, value...)
	case []json.RawMessage:
		bytes := len(value) + 1
		for _, item := range value {
			bytes += len(item)
		}
		o.members = slices.Grow(o.members, bytes)
		o.members = append(o.members, '[')
		for i, item := range value {
			if i > 0 {
				o.members = append(o.members, ',')
			}
			o.members = append(o.members, item...)
		}
		o.members = append(o.members, ']')
	default:
		o.members = append(o.members, Marshal(value)...)
	}
}

// JSON is the object as it goes over the wire.
func (o Object) JSON() json.RawMessage {
	whole := make([]byte, 0, len(o.members)+2)
	return append(append(append(whole, '{'), o.members...), '}')
}

// MarshalJSON implements json.Marshaler.
func (o Object) MarshalJSON() ([]byte, error) { return o.JSON(), nil }

func appendText(to []byte, text string) []byte {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return append(to, Marshal(text)...)
		}
	}
	return append(append(append(to, '"'), text...), '"')
}

// Marshal writes compact JSON without HTML escapes, which cost tokens and protect nothing in a reply.
// It panics on a value that JSON cannot hold, since every reply is made of our own types.
func Marshal(value any) json.RawMessage {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}
