package dump

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/shared/model/redact"
)

const maxKindName = 63

var lenient = json.JoinOptions(
	json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsonv1.ReportErrorsWithLegacySemantics(true),
)

// listType is what a typed list says of its items, which may not say it themselves.
type listType struct{ apiVersion, kind string }

type identity struct{ kind, namespace, name string }

// header is enough of a document to tell what it is.
type header struct {
	APIVersion, Kind string
	Metadata         struct{ Name, Namespace string }
	Items            jsontext.Value
	// ServerVersion is in the output of kubectl version.
	ServerVersion struct{ GitVersion string }

	InvolvedObject, Regarding *struct{}
	Spec                      struct {
		Destination *struct{}
		Containers  []struct{}
	}
}

// guessKind knows the objects that tools print with no kind: Argo CD's API, and support bundles.
func (h header) guessKind() string {
	switch {
	case h.Metadata.Name == "":
		return ""
	case h.Spec.Destination != nil:
		return "Application"
	case h.InvolvedObject != nil || h.Regarding != nil:
		return "Event"
	case len(h.Spec.Containers) > 0:
		return "Pod"
	}
	return ""
}

// add takes in a value that is known to be valid JSON: an object, a list, or an array of either.
func (l *loader) add(value jsontext.Value, within listType, depth int) error {
	if depth > l.limits.listDepth {
		return fmt.Errorf("lists are nested more than %d deep", l.limits.listDepth)
	}
	if value.Kind() == '[' {
		var items []jsontext.Value
		if err := json.Unmarshal(value, &items, jsontext.AllowDuplicateNames(true)); err != nil {
			return err
		}
		for _, item := range items {
			if err := l.add(item, within, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	var h header
	_ = json.Unmarshal(value, &h, lenient) // a field of another shape only means that this is something else
	itemKind, isList := strings.CutSuffix(h.Kind, "List")
	switch {
	case isList && (h.Items != nil || h.Metadata.Name == ""):
		return l.addList(h, itemKind, depth)
	case h.Kind == "" && h.Items.Kind() == '[':
		return l.add(h.Items, within, depth)
	case h.ServerVersion.GitVersion != "":
		l.found++
		l.inventory.SetVersion(redact.Text(h.ServerVersion.GitVersion, maxKindName))
	case value.Kind() == '{':
		l.addObject(value, h, within)
	}
	return nil
}

func (l *loader) addList(h header, itemKind string, depth int) error {
	l.found++
	if kind := kinds.Find(h.APIVersion, itemKind); kind != nil {
		l.inventory.MarkRead(kind)
	}
	switch {
	case h.Items == nil || h.Items.Kind() == 'n':
		return nil
	case h.Items.Kind() != '[':
		return fmt.Errorf("the items of a %s are not a list", redact.Text(h.Kind, maxKindName))
	case itemKind == "":
		return l.add(h.Items, listType{}, depth)
	}
	return l.add(h.Items, listType{h.APIVersion, itemKind}, depth)
}

func (l *loader) addObject(value jsontext.Value, h header, within listType) {
	kindName := cmp.Or(h.Kind, within.kind, h.guessKind())
	kind := kinds.Find(cmp.Or(h.APIVersion, within.apiVersion), kindName)
	switch {
	case kindName == "" && h.Metadata.Name != "":
		l.kindless++
	case kind == nil && (kindName == "" || h.APIVersion == "" && within.kind == ""):
	case kind == nil:
		l.found++
		l.skipped[redact.Text(kindName, maxKindName)]++
	case l.inventory.Put(kind, value) != nil:
		l.nameless++
	default:
		l.found++
		id := identity{kind.ID(), cmp.Or(h.Metadata.Namespace, "default"), h.Metadata.Name}
		if l.seen[id] && id.name != "" {
			l.repeats++
		}
		l.seen[id] = true
	}
}
