package query

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// argument is one JSON value of a request. Clients that can only pass scalars send objects and
// lists as strings, and null for what they leave out, so it is read by what it holds.
type argument []byte

type member struct {
	name  string
	value argument
}

// unwrapped is the object or list that a string spells, or else the argument as it is.
func (a argument) unwrapped() argument {
	var text string
	if !a.startsWith('"') || json.Unmarshal(a, &text) != nil {
		return a
	}
	inner := argument(strings.TrimSpace(text))
	if (inner.isObject() || inner.isList()) && json.Valid(inner) {
		return inner
	}
	return a
}

func (a argument) startsWith(b byte) bool { return len(a) > 0 && a[0] == b }
func (a argument) isObject() bool         { return a.startsWith('{') }
func (a argument) isList() bool           { return a.startsWith('[') }
func (a argument) isNull() bool           { return len(a) == 0 || string(a) == "null" }

// isEmpty is true of {} and [], which a model in strict mode gives for what it does not use.
func (a argument) isEmpty() bool {
	return (a.isObject() || a.isList()) && len(bytes.TrimSpace(a[1:len(a)-1])) == 0
}

func (a argument) isAbsent() bool {
	return a.isNull() || string(a) == `""` || string(a) == `"null"`
}

// members keeps the order and any repeats, which a map would drop without a word.
func (a argument) members() []member {
	var members []member
	decoder := json.NewDecoder(bytes.NewReader(a))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var name json.Token
		var value json.RawMessage
		if name, err = decoder.Token(); err == nil {
			err = decoder.Decode(&value)
		}
		if key, isKey := name.(string); isKey && !argument(value).isNull() {
			members = append(members, member{key, argument(value).unwrapped()})
		}
	}
	return members
}

// items is a list's values, or any other value by itself.
func (a argument) items() []argument {
	var raw []json.RawMessage
	if !a.isList() || json.Unmarshal(a, &raw) != nil {
		return []argument{a}
	}
	items := make([]argument, 0, len(raw))
	for _, item := range raw {
		if !argument(item).isNull() {
			items = append(items, argument(item).unwrapped())
		}
	}
	return items
}

// text is a string, number or boolean as it was written.
func (a argument) text(field string) (string, error) {
	if a.isObject() || a.isList() {
		return "", Errorf(InvalidValue, field, "%s takes a single value here, not an object or a list", Quote(field))
	}
	var text string
	if json.Unmarshal(a, &text) != nil {
		return string(a), nil
	}
	return text, nil
}

// names reads a list of names, or one string of them with commas between.
func (a argument) names(field string, most int) ([]string, error) {
	var names []string
	for _, item := range a.nameItems() {
		text, err := item.text(field)
		if err != nil {
			return nil, Errorf(InvalidQuery, field, "%s is a list of names", field)
		}
		for name := range strings.SplitSeq(text, ",") {
			if name = strings.TrimSpace(name); name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
			if len(names) > most {
				return nil, Errorf(LimitExceeded, field, "%s takes at most %d names", field, most)
			}
		}
	}
	return names, nil
}

// nameItems is items for a list of names. HolmesGPT shows a model every list as one of objects,
// so a name may come as {"name":"pods"}, or as {"pods":true}.
func (a argument) nameItems() []argument {
	var items []argument
	for _, item := range a.items() {
		if !item.isObject() {
			items = append(items, item)
			continue
		}
		for _, m := range item.members() {
			switch strings.Trim(string(m.value), `"`) {
			case "false", "0":
			case "true", "1", "{}":
				items = append(items, argument(Marshal(m.name)))
			default:
				items = append(items, m.value.items()...)
			}
		}
	}
	return items
}

// Arguments reads a tool's arguments by name. It refuses a name that is not among the known ones,
// leaves out those that are absent, and unwraps objects and lists that were sent as strings.
func Arguments(raw json.RawMessage, known ...string) (map[string]json.RawMessage, error) {
	if len(raw) > MaxRequestBytes {
		return nil, Errorf(LimitExceeded, "", "the request has %d bytes; the limit is %d", len(raw), MaxRequestBytes)
	}
	whole := argument(bytes.TrimSpace(bytes.TrimPrefix(raw, []byte("\uFEFF")))).unwrapped()
	found := map[string]json.RawMessage{}
	if whole.isNull() {
		return found, nil
	}
	if err := json.Unmarshal(whole, new(json.RawMessage)); err != nil {
		return nil, Errorf(InvalidQuery, "", "the request is not valid JSON: %v", err)
	}
	if !whole.isObject() {
		return nil, Errorf(InvalidQuery, "", "the request must be a JSON object with %s", strings.Join(known, ", "))
	}
	for _, m := range whole.members() {
		switch {
		case m.value.isAbsent():
		case !slices.Contains(known, m.name):
			return nil, Errorf(InvalidQuery, m.name, "%s is not an argument; these are: %s", Quote(m.name), strings.Join(known, ", ")).
				Suggesting(Nearest(m.name, known)).Lacking("argument", m.name)
		case m.value.isEmpty():
		case found[m.name] != nil:
			return nil, Errorf(InvalidQuery, m.name, "%s is given twice", m.name)
		default:
			found[m.name] = json.RawMessage(m.value)
		}
	}
	return found, nil
}

// ReadTexts fills each target from the argument of its name.
func ReadTexts(arguments map[string]json.RawMessage, targets map[string]*string) error {
	for _, name := range slices.Sorted(maps.Keys(targets)) {
		if arguments[name] == nil {
			continue
		}
		text, err := argument(arguments[name]).text(name)
		if err != nil {
			return err
		}
		*targets[name] = strings.TrimSpace(text)
	}
	return nil
}
