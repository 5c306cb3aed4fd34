package dump

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// damage is what is known of the files that could not be read.
type damage struct {
	faults []error
	// kinds are those that the files seem to have held. With anyKind there is no telling.
	kinds   []*kinds.Kind
	anyKind bool
}

// objectWords are in any file of Kubernetes objects, and in few others.
var objectWords = regexp.MustCompile(`\b(?:apiVersion|kind|items|metadata)\b`)

func (d *damage) add(file string, text []byte, fault error) {
	d.faults = append(d.faults, fault)
	kind := kindOfPath(file)
	switch {
	// A file such as services.yaml may hold anything, but a typed list or a report of errors does not.
	case kind != nil && (!objectWords.Match(text) || bytes.Contains(text, []byte(kind.Kind+"List"))):
		d.kinds = append(d.kinds, kind)
	case objectWords.Match(text) || len(bytes.TrimSpace(text)) < len("apiVersion: v1") || bytes.IndexByte(text, 0) >= 0:
		d.anyKind = true
	}
}

// mayHaveLost decides whether an absent object may be called missing. A broken configuration file
// in a support bundle should not keep a missing ConfigMap from being found.
func (d *damage) mayHaveLost(kind snapshot.GroupKind) bool {
	return d.anyKind || slices.Contains(d.kinds, kinds.Of(kind))
}

// addGap covers every kind, whatever the files seem to have held, so that nothing is recorded as deleted.
// It names no file, since a path may name a namespace that a reader may not see.
func (d *damage) addGap(gaps []snapshot.Gap) []snapshot.Gap {
	if len(d.faults) == 0 {
		return gaps
	}
	gaps = slices.DeleteFunc(gaps, func(gap snapshot.Gap) bool {
		kind := kinds.Find("", gap.Kind)
		return kind != nil && d.mayHaveLost(kind.GroupKind)
	})
	cause := "1 file of the dump is damaged, and was passed over"
	if len(d.faults) > 1 {
		cause = fmt.Sprintf("%d files of the dump are damaged, and were passed over", len(d.faults))
	}
	return slices.Insert(gaps, 0, snapshot.Gap{Cause: cause})
}

// kindOfPath knows the layouts of support bundles: pods/NAMESPACE.json, NAMESPACE/pods.json and pods-errors.json.
func kindOfPath(file string) *kinds.Kind {
	if kind := kindNamed(strings.TrimSuffix(stem(file), "-errors")); kind != nil {
		return kind
	}
	return kindNamed(filepath.Base(filepath.Dir(file)))
}

func stem(file string) string { return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) }

func kindNamed(resource string) *kinds.Kind {
	for _, kind := range kinds.All {
		if strings.EqualFold(strings.ReplaceAll(resource, "-", ""), kind.Resource) {
			return kind
		}
	}
	return nil
}

// failedCollection tells why a valid file with no objects should have had some, or gives nil. A
// command that fails leaves an empty file, or its error, where its output was to go.
func failedCollection(file string, text []byte) error {
	switch content := string(bytes.TrimSpace(text[:min(len(text), 64)])); {
	case len(bytes.TrimSpace(text)) == 0:
		return fmt.Errorf("%s: it is empty", file)
	case content == "[]" || content == "{}" || content == "null":
	case strings.HasPrefix(strings.ToLower(content), "error") || strings.HasSuffix(stem(file), "-errors") && kindOfPath(file) != nil:
		return fmt.Errorf("%s: it holds an error, where objects should be", file)
	}
	return nil
}
