package rules

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/rollcall/rollcall/shared/model/redact"
)

// document is a whole object, in the form that CEL reads. It lives only while it is evaluated.
type document map[string]any

func parseDocument(raw []byte) (document, error) {
	var fields map[string]any
	err := json.Unmarshal(raw, &fields)
	return fields, err
}

// field follows a path of keys, and gives nil where there is none.
func field(value any, path ...string) any {
	for _, key := range path {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	return value
}

func (d document) spec(path ...string) any     { return field(d["spec"], path...) }
func (d document) status(path ...string) any   { return field(d["status"], path...) }
func (d document) metadata(path ...string) any { return field(d["metadata"], path...) }

func (d document) hasStatus() bool {
	fields, _ := d["status"].(map[string]any)
	return len(fields) > 0
}

// The conversions below take a scalar in any spelling, since operators and hand-written files differ.

func asText(value any) string {
	switch v := value.(type) {
	case string:
		return v
	case bool:
		return strconv.FormatBool(v)
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return ""
}

func asNumber(value any) (int, bool) {
	n, err := strconv.Atoi(asText(value))
	return n, err == nil
}

// asCount is nil for anything but a number of replicas.
func asCount(value any) *int {
	if n, ok := asNumber(value); ok && n >= 0 {
		return &n
	}
	return nil
}

func asFlag(value any) bool { return oneOf(asText(value), "true", "yes", "on") }

func asTime(value any) time.Time {
	if t, ok := value.(time.Time); ok {
		value = t.Format(time.RFC3339)
	}
	t, _ := ParseTime(asText(value))
	return t
}

// timeLayouts are RFC 3339 and the spellings that YAML libraries rewrite it to.
var timeLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 Z07:00",
	"2006-01-02 15:04:05 -0700 MST", "2006-01-02T15:04:05", time.DateTime, time.DateOnly,
}

// ParseTime reads a timestamp of an object. It gives the zero time for none, and false for what is no time.
func ParseTime(text string) (time.Time, bool) {
	if text == "" {
		return time.Time{}, true
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, strings.ToUpper(text)); err == nil {
			if t.Unix() <= 0 || t.Year() > 9000 {
				return time.Time{}, true // runtimes write the epoch for "never"
			}
			return t.UTC().Truncate(time.Second), true
		}
	}
	return time.Time{}, false
}

func oneOf(text string, candidates ...string) bool {
	for _, candidate := range candidates {
		if strings.EqualFold(text, candidate) {
			return true
		}
	}
	return false
}

// condition is an entry of a list of conditions. The zero value is one that is absent.
type condition struct {
	name, status, reason, message string
	since, updated                time.Time
	// generation is the one that it was worked out for, or 0.
	generation int
}

func (c condition) isTrue() bool  { return strings.EqualFold(c.status, "True") }
func (c condition) isFalse() bool { return strings.EqualFold(c.status, "False") }

func asCondition(value any) condition {
	c := condition{
		name: asText(field(value, "type")), status: asText(field(value, "status")),
		reason: asText(field(value, "reason")), message: asText(field(value, "message")),
		since: asTime(field(value, "lastTransitionTime")), updated: asTime(field(value, "lastUpdateTime")),
	}
	c.since = cmp.Or(c.since, c.updated)
	c.generation, _ = asNumber(field(value, "observedGeneration"))
	return c
}

// conditions gives the last entry of each type, since some operators append to a history.
func (d document) conditions() []condition {
	entries, _ := d.status("conditions").([]any)
	var conditions []condition
	position := map[string]int{}
	for _, entry := range entries {
		c := asCondition(entry)
		if i, again := position[c.name]; !again {
			position[c.name] = len(conditions)
			conditions = append(conditions, c)
		} else if !c.since.Before(conditions[i].since) {
			conditions[i] = c
		}
	}
	// Gateway API, and the policies that follow it, report for each thing that they are attached to.
	var attached []condition
	latest := 0
	for _, list := range []string{"parents", "ancestors", "listeners"} {
		holders, _ := d.status(list).([]any)
		for _, holder := range holders {
			for _, name := range []string{"Accepted", "ResolvedRefs", "Programmed"} {
				if entry := findCondition(holder, name); entry != nil {
					attached = append(attached, asCondition(entry))
					latest = max(latest, attached[len(attached)-1].generation)
				}
			}
		}
	}
	// A controller that no longer has the object may never remove its entry.
	return append(conditions, slices.DeleteFunc(attached, func(c condition) bool { return 0 < c.generation && c.generation < latest })...)
}

// findCondition returns the last entry of a type among the conditions of holder, or nil.
func findCondition(holder any, name string) (found any) {
	entries, _ := field(holder, "conditions").([]any)
	for _, entry := range entries {
		if strings.EqualFold(asText(field(entry, "type")), name) && (found == nil || !asCondition(entry).since.Before(asCondition(found).since)) {
			found = entry
		}
	}
	return found
}

// secrets returns the values that an operator's message may quote. Outside the spec, a secret name
// more often stands above a state, a time or an address than above a secret.
func (d document) secrets() []string {
	found := redact.SecretValues(d["spec"])
	rest := maps.Clone(map[string]any(d))
	delete(rest, "spec")
	delete(rest, "metadata")
	for _, value := range redact.SecretValues(rest) {
		if strings.ContainsAny(value, "0123456789") && !strings.ContainsAny(value, " :") {
			found = append(found, value)
		}
	}
	return found
}

func hasSuffix(text string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(text, suffix) {
			return true
		}
	}
	return false
}
