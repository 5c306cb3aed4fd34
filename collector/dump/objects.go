package dump

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const maxKindName = 63

var lenient = json.JoinOptions(
	json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsonv1.ReportErrorsWithLegacySemantics(true),
)

// listType is what a typed list says of its items, which may not say it themselves.
type listType struct{ apiVersion, kind string }

// kindInDump is a kind that has no descriptor, whose scope only its objects tell.
type kindInDump struct {
	snapshot.GroupKind
	clusterScoped bool
}

// header is enough of a document to tell what it is.
type header struct {
	APIVersion, Kind string
	Metadata         struct{ Name, Namespace, UID string }
	Items            jsontext.Value
	// ServerVersion is in the output of kubectl version, and Info in a support bundle's cluster_version.json.
	ServerVersion, Info struct{ GitVersion string }

	InvolvedObject, Regarding, Status *struct{}
	Spec                              struct {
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
	case h.Kind == "" && h.Items.Kind() == '[' && h.APIVersion == "v1" && depth == 0:
		return l.addCutList(h.Items)
	case h.Kind == "" && h.Items.Kind() == '[':
		return l.add(h.Items, within, depth)
	case h.Kind == "Status" && h.APIVersion == "v1" && h.Metadata.Name == "":
		return errors.New("it holds the API server's refusal, where objects should be")
	case h.ServerVersion.GitVersion+h.Info.GitVersion != "":
		l.found++
		l.inventory.SetVersion(redact.Text(cmp.Or(h.ServerVersion.GitVersion, h.Info.GitVersion), maxKindName))
	case value.Kind() == '{':
		return l.addObject(value, h, within)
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

// addCutList reads YAML from kubectl that was cut short, which is still valid: a List's kind comes
// after its items. The last item may lack anything.
func (l *loader) addCutList(list jsontext.Value) error {
	var items []jsontext.Value
	if err := json.Unmarshal(list, &items, jsontext.AllowDuplicateNames(true)); err != nil {
		return err
	}
	for _, item := range items[:max(0, len(items)-1)] {
		if err := l.add(item, listType{}, 1); err != nil {
			return err
		}
	}
	return errors.New("the list has no kind after its items, so the file seems to be cut off; if it is whole, add kind: List")
}

func (l *loader) addObject(value jsontext.Value, h header, within listType) error {
	apiVersion, kindName := cmp.Or(h.APIVersion, within.apiVersion), cmp.Or(h.Kind, within.kind, h.guessKind())
	kind := kinds.Find(apiVersion, kindName)
	if kindName == "" && h.Metadata.UID != "" {
		kind = kindOfPath(l.file)
	}
	if kind == nil && kindName != "" && apiVersion != "" {
		if kind = l.genericKind(apiVersion, kindName, h.Metadata.Namespace == ""); kind == nil {
			l.found++
			l.skipped[redact.Text(kindName, maxKindName)]++
			return nil
		}
	}
	if kind != nil && h.Metadata.Name == "" && kind.UsesRules {
		if _, hasRule := l.rules.Kind(kind.GroupKind); hasRule || h.Status != nil {
			l.unnamed++
			h.Metadata.Name = fmt.Sprint("unnamed-", l.unnamed)
			value = withName(value, h.Metadata.Name)
		}
	}
	switch {
	case len(l.kinds) > l.limits.kinds:
		return fmt.Errorf("a dump may have at most %d kinds", l.limits.kinds)
	case kind == nil && kindName == "" && h.Metadata.Name != "":
		l.kindless++
	case kind == nil:
	case l.inventory.Put(kind, value) != nil:
		l.nameless++
	default:
		l.found++
		ref := kind.Ref(cmp.Or(h.Metadata.Namespace, "default"), h.Metadata.Name)
		if l.seen[ref] {
			l.repeats++
		}
		l.seen[ref] = true
	}
	return nil
}

// withName names a custom resource that was pasted without one, so that it can still be judged.
func withName(object jsontext.Value, name string) jsontext.Value {
	fields, metadata := map[string]jsontext.Value{}, map[string]jsontext.Value{}
	// Metadata of another shape is as good as none.
	if json.Unmarshal(object, &fields, lenient) != nil || json.Unmarshal(fields["metadata"], &metadata, lenient) != nil || metadata == nil {
		metadata = map[string]jsontext.Value{}
	}
	metadata["name"], _ = json.Marshal(name)
	fields["metadata"], _ = json.Marshal(metadata, jsontext.AllowDuplicateNames(true))
	if named, err := json.Marshal(fields, jsontext.AllowDuplicateNames(true)); err == nil {
		return named
	}
	return object
}

var (
	kindPattern  = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]{0,62}$`)
	groupPattern = regexp.MustCompile(`^[a-z0-9.-]{0,253}$`)
	// toolGroups are of files that look like objects, and that no cluster holds.
	toolGroups = []string{"kustomize.config.k8s.io", "backstage.io", "skaffold", "troubleshoot.sh"}
)

// genericKind describes a kind that has no descriptor, or gives nil for one that is not to be read.
func (l *loader) genericKind(apiVersion, name string, clusterScoped bool) *kinds.Kind {
	group, version, grouped := strings.Cut(apiVersion, "/")
	if !grouped {
		group, version = "", apiVersion
	}
	kind := kindInDump{snapshot.GroupKind{Group: group, Kind: name}, clusterScoped}
	if known, ok := l.rules.Kind(kind.GroupKind); ok {
		kind.clusterScoped = known.ClusterScoped
	}
	// A kubeconfig is the core group's Config.
	isFile := slices.Contains(toolGroups, group) || group == "" && name == "Config"
	if l.kinds[kind] == nil && kindPattern.MatchString(name) && groupPattern.MatchString(group) && !isFile && !kinds.IsToken(kind.GroupKind) {
		l.kinds[kind] = kinds.Generic(kind.GroupKind, "", version, kind.clusterScoped)
	}
	return l.kinds[kind]
}
