package diff

import (
	"sync"

	"github.com/rollcall/rollcall/shared/model/redact"
)

const (
	maxName = 253
	// maxKnownNames bounds the dictionary. Names that come after it is full are spelled out.
	maxKnownNames  = 1 << 14
	maxKnownLength = 64
)

// fieldName is what is worked out once about the name of a field.
type fieldName struct {
	masked string
	secret bool
	// code is the name's place in the dictionary, from 1, or 0 if it is not there.
	code int
}

// dictionary numbers the field names of all objects, which are few and make up most of their JSON.
var dictionary = struct {
	sync.RWMutex
	known  map[string]fieldName
	byCode []string
}{known: map[string]fieldName{}}

func lookUp(name string) (fieldName, bool) {
	dictionary.RLock()
	defer dictionary.RUnlock()
	found, known := dictionary.known[name]
	return found, known
}

// describeName adds a name to the dictionary if it is likely to come again.
func describeName(name string, recurs bool) fieldName {
	described, known := lookUp(name)
	if known {
		return described
	}
	described = fieldName{masked: redact.Text(name, maxName), secret: redact.SecretName(name)}
	if !recurs || len(name) > maxKnownLength || described.masked != name {
		return described
	}
	dictionary.Lock()
	defer dictionary.Unlock()
	if found, known := dictionary.known[name]; known {
		return found
	}
	if len(dictionary.byCode) < maxKnownNames {
		dictionary.byCode = append(dictionary.byCode, name)
		described.code = len(dictionary.byCode)
		dictionary.known[name] = described
	}
	return described
}

func nameOfCode(code int) string {
	dictionary.RLock()
	defer dictionary.RUnlock()
	return dictionary.byCode[code-1]
}

// holdsData is true for the fields in which a ConfigMap or Secret has its keys.
func holdsData(field string) bool {
	return field == "data" || field == "stringData" || field == "binaryData"
}

// isMapKey tells a name that a person chose, such as a label's, from a field of the schema.
func isMapKey(parent, name string) bool {
	switch parent {
	case "labels", "annotations", "matchLabels", "nodeSelector", "hard", "limits", "requests", "capacity", "parameters":
		return true
	case "selector":
		return name != "matchLabels" && name != "matchExpressions"
	}
	return holdsData(parent)
}
