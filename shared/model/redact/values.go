package redact

import (
	"maps"
	"slices"
	"strings"
)

// SecretValues returns the strings of decoded JSON that have a secret name somewhere above them, and the
// secrets inside the others. Helm and operators quote such values in their errors.
func SecretValues(decoded any) []string { return appendSecrets(nil, decoded, false) }

func appendSecrets(found []string, value any, secret bool) []string {
	switch v := value.(type) {
	case string:
		if secret {
			return append(found, v)
		}
		return append(found, Embedded(v)...)
	case []any:
		for _, item := range v {
			found = appendSecrets(found, item, secret)
		}
	case map[string]any:
		// A list of settings, such as env, gives the name in a member of its own.
		name, _ := v["name"].(string)
		for _, key := range slices.Sorted(maps.Keys(v)) {
			found = appendSecrets(found, v[key], !namesAnObject(key) && (secret || SecretName(key) || key == "value" && SecretName(name)))
		}
	}
	return found
}

// namesAnObject spares the name of a Secret, without which a message that it is missing is useless.
func namesAnObject(key string) bool {
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(key, suffix) }
	return slices.Contains([]string{"name", "namespace", "kind", "existingSecret"}, key) || slices.ContainsFunc([]string{"Name", "Ref", "Refs"}, hasSuffix)
}
