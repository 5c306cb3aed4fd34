package drift

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Side is one or more instances that are alike.
type Side struct {
	Workload *snapshot.Workload
	KeyID    string
	// Names say where they are. Their number is the side's weight in choosing a baseline.
	Names []string
	// Healthy is how many of them are well, which settles a tie.
	Healthy int
}

// Difference is one thing in which sides differ. Its first variant is the baseline.
type Difference struct {
	Field, Subject string
	Variants       []Variant
}

// Variant is one value of it, and who has it. Value never holds a digest of a setting.
type Variant struct {
	Value string
	Names []string

	identity string
	healthy  int
	opaque   bool
}

// ImageField is the field of a difference in images.
const ImageField = "image"

var fieldOrder = []string{ImageField, "chart_version", "resources", "env", "config", "args", "probes"}

type topic struct {
	section        section
	field, subject string
}

// Explain names what differs between sides, the likeliest causes of trouble first.
func Explain(sides []Side, expected Expected) []Difference {
	facts, known := make([]map[topic]fact, len(sides)), make([]sections, len(sides))
	topics := map[topic]bool{}
	for i, side := range sides {
		var all []fact
		all, known[i] = factsOf(side.Workload)
		slices.SortFunc(all, func(a, b fact) int { return cmp.Or(cmp.Compare(a.value, b.value), cmp.Compare(a.digest, b.digest)) })
		facts[i] = make(map[topic]fact, len(all))
		for _, f := range slices.DeleteFunc(all, expected.covers) {
			at := topic{f.section, f.field, f.subject}
			// Two ConfigMaps may have a key of one name.
			if twin, taken := facts[i][at]; taken && twin != f {
				f.value, f.digest, f.opaque = strings.Trim(twin.value+", "+f.value, ", "), twin.digest+f.digest, twin.opaque || f.opaque
			}
			facts[i][at], topics[at] = f, true
		}
	}
	differences := imageDifferences(sides)
	for at := range topics {
		keyID := keyWithMostValues(sides, facts, at)
		var variants tally
		for i, side := range sides {
			switch f, has := facts[i][at]; {
			case !known[i].has(at.section):
			case !has:
				variants.add(side, Variant{Value: isAbsent})
			case !f.opaque:
				variants.add(side, Variant{Value: f.value, identity: "=" + f.value})
			case keyID == "":
				variants.add(side, Variant{identity: "?" + f.value, opaque: true})
			case side.KeyID == keyID:
				variants.add(side, Variant{identity: "#" + f.value + f.digest, opaque: true})
			}
		}
		differences = variants.appendTo(differences, at.field, at.subject)
	}
	slices.SortFunc(differences, func(a, b Difference) int {
		return cmp.Or(slices.Index(fieldOrder, a.Field)-slices.Index(fieldOrder, b.Field), cmp.Compare(a.Subject, b.Subject))
	})
	return differences
}

// keyWithMostValues is the digest key under which a topic has the most values, or "" if none has two.
func keyWithMostValues(sides []Side, facts []map[topic]fact, at topic) string {
	digests := map[string]map[string]bool{}
	for i, side := range sides {
		if f := facts[i][at]; f.opaque && side.KeyID != "" {
			if digests[side.KeyID] == nil {
				digests[side.KeyID] = map[string]bool{}
			}
			digests[side.KeyID][f.digest] = true
		}
	}
	best, most := "", 1
	for _, keyID := range slices.Sorted(maps.Keys(digests)) {
		if len(digests[keyID]) > most {
			best, most = keyID, len(digests[keyID])
		}
	}
	return best
}

func imageDifferences(sides []Side) []Difference {
	images, containers := make([]map[string]string, len(sides)), map[string]bool{}
	all := make([]Images, len(sides))
	for i, side := range sides {
		var listed []string
		images[i] = map[string]string{}
		for _, c := range side.Workload.Template.Containers {
			if c.Image != "" {
				images[i][c.Name], containers[c.Name], listed = c.Image, true, append(listed, c.Image)
			}
		}
		all[i] = ImagesOf(listed, BuildPrint(side.Workload, listed))
	}
	if CompareImages(all) != Differs {
		return nil
	}
	var differences []Difference
	for container := range containers {
		var releases, digests tally
		for i, side := range sides {
			image, has := images[i][container]
			if !has {
				releases.add(side, Variant{Value: isAbsent})
				continue
			}
			releases.add(side, Variant{Value: image, identity: Release(image)})
			if running := builds(side.Workload, image); len(running) > 0 {
				digests.add(side, Variant{Value: Release(image) + " as " + shortDigests(running), identity: strings.Join(running, ",")})
			}
		}
		if len(releases.variants) == 1 {
			releases = digests
		}
		differences = releases.appendTo(differences, ImageField, container)
	}
	return differences
}

// shortDigests cuts image digests, which are public, as docker does.
func shortDigests(digests []string) string {
	const shown = len("sha256:") + 12
	short := make([]string, len(digests))
	for i, digest := range digests {
		short[i] = digest[:min(len(digest), shown)]
	}
	return strings.Join(short, ", ")
}

type tally struct {
	variants []Variant
	places   map[string]int
}

func (t *tally) add(side Side, v Variant) {
	i, seen := t.places[v.identity]
	if !seen {
		if t.places == nil {
			t.places = map[string]int{}
		}
		i, t.variants = len(t.variants), append(t.variants, v)
		t.places[v.identity] = i
	}
	t.variants[i].Names = append(t.variants[i].Names, side.Names...)
	t.variants[i].healthy += side.Healthy
}

// appendTo adds a difference if there is one. Values that stayed in their clusters are told apart by number.
func (t *tally) appendTo(differences []Difference, field, subject string) []Difference {
	if len(t.variants) < 2 {
		return differences
	}
	for _, v := range t.variants {
		slices.Sort(v.Names)
	}
	slices.SortFunc(t.variants, func(a, b Variant) int {
		return cmp.Or(len(b.Names)-len(a.Names), b.healthy-a.healthy, slices.Compare(a.Names, b.Names))
	})
	hidden := 0
	for i, v := range t.variants {
		if v.opaque {
			hidden++
			t.variants[i].Value = "(hidden value " + strconv.Itoa(hidden) + ")"
		}
	}
	return append(differences, Difference{field, subject, t.variants})
}
