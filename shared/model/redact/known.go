package redact

import (
	"hash/maphash"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const (
	// MaxFingerprints is how many secret values of one object, and parts of them, are remembered.
	MaxFingerprints = 256
	// shortestKnownSecret keeps every "1" and "true" of a message from being masked.
	shortestKnownSecret = 6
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

// Fingerprints returns those of the values, and then of the secrets inside them, that are neither short nor common.
func Fingerprints(values []string) []Fingerprint {
	var prints []Fingerprint
	add := func(value string) {
		value = strings.TrimSpace(value)
		if len(prints) == MaxFingerprints || len(value) < shortestKnownSecret || commonValue.MatchString(value) ||
			len(value) <= longestLiteral && harmlessValue.MatchString(value) {
			return
		}
		if p := (Fingerprint{keyedHash(value[:shortestKnownSecret]), keyedHash(value), len(value)}); !slices.Contains(prints, p) {
			prints = append(prints, p)
		}
	}
	for _, value := range values {
		add(value)
	}
	for _, value := range values {
		for _, part := range partsOf(strings.TrimSpace(value)) {
			add(part)
		}
	}
	return prints
}

// Without masks values that are known to be secret, whatever their shape.
func Without(s string, secrets []string) string {
	for _, secret := range secrets {
		if len(secret) >= shortestKnownSecret {
			s = strings.ReplaceAll(s, secret, Mask)
		}
	}
	return s
}

// Known finds the values whose fingerprints it was given. It is for one goroutine.
type Known struct {
	public func(string) bool
	// lengths has, for each head, the lengths of its values in rising order.
	lengths map[uint64][]int
	wholes  map[uint64]bool
	found   map[Fingerprint]bool
}

// NewKnown returns an empty Known. A value is not masked where it, or the word around it, is public.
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
func (k *Known) Found() []Fingerprint { return slices.Collect(maps.Keys(k.found)) }

// find returns where known values stand in s, as they are or encoded.
func (k *Known) find(s string) []span {
	if k == nil || len(k.wholes) == 0 {
		return nil
	}
	return slices.Concat(k.findPlain(s), findEscaped(s, k.findPlain), findEncoded(s, k.findPlain))
}

func (k *Known) findPlain(s string) []span {
	var spans []span
	for i := 0; i+shortestKnownSecret <= len(s); i++ {
		if end := k.endOfValue(s, i); end > 0 {
			spans = append(spans, span{i, end})
		}
	}
	return spans
}

// endOfValue returns where the longest known value that starts at i ends, or 0.
func (k *Known) endOfValue(s string, i int) int {
	head := keyedHash(s[i : i+shortestKnownSecret])
	for _, length := range slices.Backward(k.lengths[head]) {
		end := i + length
		if end <= len(s) && (length >= shortestEmbedded || !isAlphanumeric(byteAt(s, i-1)) && !isAlphanumeric(byteAt(s, end))) {
			if whole := keyedHash(s[i:end]); k.wholes[whole] && !k.public(s[i:end]) && !k.public(s[runStart(s, i, isNameByte):runEnd(s, end, isNameByte)]) {
				k.found[Fingerprint{head, whole, length}] = true
				return end
			}
		}
		// Of a value that was cut short, only the head can be checked.
		word := s[i:runEnd(s[:min(len(s), end+len(ellipsis))], i, func(c byte) bool { return c != ' ' && c != '\t' })]
		if kept := max(strings.Index(word, ellipsis), strings.Index(word, "...")); kept >= shortestKnownSecret && kept < length {
			k.found[Fingerprint{head: head, length: length}] = true
			return i + kept
		}
	}
	return 0
}
