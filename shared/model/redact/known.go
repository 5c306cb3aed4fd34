package redact

import (
	"hash/maphash"
	"regexp"
	"slices"
	"strings"
)

const (
	// MaxFingerprints is how many secret values of one object are remembered.
	MaxFingerprints = 256
	// shortestEmbedded is the length from which a value is masked even inside a longer word.
	shortestEmbedded = 12
)

// fingerprintKey is random, and never leaves the process.
var fingerprintKey = maphash.MakeSeed()

// commonValue is a plain word or a file's path. Secrets hold many, and so do ordinary messages.
var commonValue = regexp.MustCompile(`^(?:[A-Za-z][a-z]{0,12}|[A-Z]{1,13}|(?:/[a-z0-9._-]+)+/?|127\.0\.0\.1|0\.0\.0\.0)$`)

// Fingerprint finds a secret value in text without holding it.
type Fingerprint struct {
	// head is the hash of the first bytes, which lets one pass over a text look for all values.
	head, whole uint64
	length      int
}

func keyedHash(s string) uint64 { return maphash.String(fingerprintKey, s) }

// Fingerprints returns those of the values that are neither short nor common.
func Fingerprints(values []string) []Fingerprint {
	var prints []Fingerprint
	for _, value := range values {
		value = strings.TrimSpace(value)
		if len(value) < shortestKnownSecret || commonValue.MatchString(value) || len(value) <= longestLiteral && harmlessValue.MatchString(value) {
			continue
		}
		p := Fingerprint{keyedHash(value[:shortestKnownSecret]), keyedHash(value), len(value)}
		if !slices.Contains(prints, p) {
			if prints = append(prints, p); len(prints) == MaxFingerprints {
				break
			}
		}
	}
	return prints
}

// Known masks the values whose fingerprints it was given. It is for one goroutine.
type Known struct {
	public func(string) bool
	// lengths has, for each head, the lengths of its values in rising order.
	lengths map[uint64][]int
	wholes  map[uint64]bool
	found   map[Fingerprint]bool
}

// NewKnown returns an empty Known. A value for which public is true is never masked.
func NewKnown(public func(string) bool) *Known {
	return &Known{public: public, lengths: map[uint64][]int{}, wholes: map[uint64]bool{}, found: map[Fingerprint]bool{}}
}

// Add makes values known.
func (k *Known) Add(prints ...Fingerprint) {
	for _, p := range prints {
		k.wholes[p.whole] = true
		if i, there := slices.BinarySearch(k.lengths[p.head], p.length); !there {
			k.lengths[p.head] = slices.Insert(k.lengths[p.head], i, p.length)
		}
	}
}

// Found returns the fingerprints of what has been masked, in no order.
func (k *Known) Found() []Fingerprint {
	prints := make([]Fingerprint, 0, len(k.found))
	for p := range k.found {
		prints = append(prints, p)
	}
	return prints
}

// Mask replaces each known value in s. Masks do not make it grow past limit.
func (k *Known) Mask(s string, limit int) string {
	if len(k.wholes) == 0 {
		return s
	}
	var masked strings.Builder
	done := 0
	for i := 0; i+shortestKnownSecret <= len(s); i++ {
		end := k.endOfValue(s, i)
		if end <= done {
			continue
		}
		// Values that overlap share one mask.
		if i >= done {
			masked.WriteString(s[done:i] + Mask)
		}
		done = end
	}
	if done == 0 {
		return s
	}
	return truncate(masked.String()+s[done:], max(len(s), limit))
}

// endOfValue returns where the longest known value that starts at i ends, or 0.
func (k *Known) endOfValue(s string, i int) int {
	head := keyedHash(s[i : i+shortestKnownSecret])
	for _, length := range slices.Backward(k.lengths[head]) {
		end := i + length
		// Of a value that Text has cut, only the head can be checked.
		if kept, cut := strings.CutSuffix(s[i:], ellipsis); cut && len(kept) < length && !strings.ContainsAny(kept, " \t") {
			k.found[Fingerprint{head: head, length: length}] = true
			return i + len(kept)
		}
		if end > len(s) || length < shortestEmbedded && (alphanumericAt(s, i-1) || alphanumericAt(s, end)) {
			continue
		}
		if whole := keyedHash(s[i:end]); k.wholes[whole] && !k.public(s[i:end]) {
			k.found[Fingerprint{head, whole, length}] = true
			return end
		}
	}
	return 0
}

func alphanumericAt(s string, i int) bool {
	return i >= 0 && i < len(s) && ('0' <= s[i] && s[i] <= '9' || 'a' <= s[i] && s[i] <= 'z' || 'A' <= s[i] && s[i] <= 'Z')
}
