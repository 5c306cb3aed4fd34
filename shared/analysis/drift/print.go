package drift

import (
	"crypto/sha256"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Verdict says whether instances differ.
type Verdict byte

// Undecided is for instances that agree in all that could be compared, which was not everything.
const (
	Same Verdict = iota
	Undecided
	Differs
)

// Print is an instance's configuration in a few bytes a key: a format, the known sections, and
// sorted entries. It keeps the keys apart because which of them count is decided when it is read.
type Print string

const (
	printFormat = 1
	headerBytes = 2
	// hashBytes misses one difference in 16 million.
	hashBytes = 3
	// An entry is a class, which is its section and whether it is opaque, then hashes of its key and its value.
	entryBytes = 1 + 2*hashBytes
	opaqueBit  = 0x80
)

func shortHash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return string(sum[:hashBytes])
}

// PrintOf makes the print of a workload.
func PrintOf(w *snapshot.Workload) Print {
	facts, known := factsOf(w)
	var entries []string
	var keyless [sectionCount][]string
	for _, f := range facts {
		if f.key == "" {
			keyless[f.section] = append(keyless[f.section], f.subject+"="+f.value)
			continue
		}
		class := byte(f.section)
		if f.opaque {
			class |= opaqueBit
		}
		entries = append(entries, string([]byte{class})+shortHash(f.key)+shortHash(f.subject, f.value, f.digest))
	}
	for in, values := range keyless {
		if slices.Sort(values); len(values) > 0 {
			entries = append(entries, string([]byte{byte(in)})+shortHash("")+shortHash(values...))
		}
	}
	slices.Sort(entries)
	return Print(string([]byte{printFormat, byte(known)}) + strings.Join(slices.Compact(entries), ""))
}

// With adds the entries of a print of shared settings, in the sections that this one knows.
func (p Print) With(shared Print) Print {
	if len(p) < headerBytes || p[0] != printFormat {
		return p
	}
	known, merged := sections(p[1]), []byte(p[:headerBytes])
	own, added := p[headerBytes:], shared[headerBytes:]
	for len(added) > 0 {
		entry := added[:entryBytes]
		for ; len(own) >= entryBytes && own[:entryBytes] < entry; own = own[entryBytes:] {
			merged = append(merged, own[:entryBytes]...)
		}
		if added = added[entryBytes:]; known.has(section(entry[0]&^opaqueBit)) && !strings.HasPrefix(string(own), string(entry)) {
			merged = append(merged, entry...)
		}
	}
	return Print(append(merged, own...))
}

// Expected are the keys that are meant to differ.
type Expected map[string]bool

// Expect takes names of variables, flags and keys, in any letter case.
func Expect(names []string) Expected {
	expected := Expected{}
	for _, name := range names {
		if key := foldKey(name); key != "" {
			expected[shortHash(key)] = true
		}
	}
	return expected
}

func (e Expected) covers(f fact) bool { return f.key != "" && len(e) > 0 && e[shortHash(f.key)] }

// Sums is a print without its expected keys. It holds for one process only.
type Sums struct {
	known sections
	// visible covers what any two clusters can compare, and opaque what needs one digest key.
	visible, opaque [sectionCount]uint64
}

var seed = maphash.MakeSeed()

// Sums reads a print. One of another format knows nothing.
func (p Print) Sums(expected Expected) Sums {
	if len(p) < headerBytes || p[0] != printFormat {
		return Sums{}
	}
	sums := Sums{known: sections(p[1])}
	for rest := string(p[headerBytes:]); len(rest) >= entryBytes; rest = rest[entryBytes:] {
		entry, in := rest[:entryBytes], section(rest[0]&^opaqueBit)
		if in >= sectionCount || expected[entry[1:1+hashBytes]] {
			continue
		}
		if entry[0]&opaqueBit != 0 {
			sums.opaque[in] += maphash.String(seed, entry)
			entry = entry[:1+hashBytes]
		}
		sums.visible[in] += maphash.String(seed, entry)
	}
	return sums
}

// Config is one instance's side in a comparison.
type Config struct {
	*Sums
	// KeyID names its cluster's digest key. It is empty with none.
	KeyID string
}

// CompareConfigs judges two or more instances.
func CompareConfigs(configs []Config) Verdict {
	verdict := Same
	for in := range sectionCount {
		var lead *Config
		byKey := map[string]uint64{}
		for i := range configs {
			c := &configs[i]
			if !c.known.has(in) {
				// A chart is often simply absent, and many collectors are not allowed near Secrets.
				if in == templateSection || in == configMapSection {
					verdict = Undecided
				}
				continue
			}
			if lead == nil {
				lead = c
			}
			if c.visible[in] != lead.visible[in] {
				return Differs
			}
			if c.opaque[in] == 0 {
				continue
			}
			if c.KeyID == "" || c.KeyID != lead.KeyID {
				verdict = Undecided
			}
			if other, seen := byKey[c.KeyID]; !seen {
				byKey[c.KeyID] = c.opaque[in]
			} else if c.KeyID != "" && other != c.opaque[in] {
				return Differs
			}
		}
	}
	return verdict
}
