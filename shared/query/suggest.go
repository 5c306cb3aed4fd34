package query

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	maxSuggestions = 3
	// maxEchoRunes bounds how much of a caller's own text comes back in an error or a hint.
	maxEchoRunes = 100
)

// Nearest returns the few candidates that word was most likely meant to be, best first.
func Nearest[S ~string](word string, candidates []S) []string {
	type scored struct {
		text     string
		distance int
	}
	word = strings.ToLower(Clip(word))
	var near []scored
	for _, candidate := range candidates {
		if distance, isNear := closeness(word, strings.ToLower(string(candidate))); isNear {
			near = append(near, scored{string(candidate), distance})
		}
	}
	slices.SortFunc(near, func(a, b scored) int {
		return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(len(a.text), len(b.text)), cmp.Compare(a.text, b.text))
	})
	var best []string
	for _, candidate := range slices.Compact(near) {
		if len(best) == maxSuggestions || candidate.distance > near[0].distance {
			break
		}
		best = append(best, Clip(candidate.text))
	}
	return best
}

// closeness ranks another letter case first, then a slip of the keys, then an abbreviation or a part.
func closeness(word, candidate string) (distance int, isNear bool) {
	const shortestPart = 3
	slips := min(2, len(word)/shortestPart)
	if gap := len(word) - len(candidate); max(gap, -gap) <= slips {
		if distance := levenshtein.ComputeDistance(word, candidate); distance <= slips {
			return distance, true
		}
	}
	stem := strings.TrimSuffix(word, "s")
	switch {
	case min(len(stem), len(candidate)) < shortestPart:
		return 0, false
	case strings.HasPrefix(word, candidate), strings.HasPrefix(candidate, stem):
		return 3, true
	case strings.Contains(word, candidate), strings.Contains(candidate, stem):
		return 4, true
	}
	return 0, false
}

// Clip shortens a caller's text before it is echoed.
func Clip(text string) string {
	runes := 0
	for i := range text {
		if runes++; runes > maxEchoRunes {
			return text[:i] + "…"
		}
	}
	return text
}

// Quote is a caller's text, made short and harmless for a message.
func Quote(text string) string { return strconv.Quote(Clip(text)) }

// Join lists names in a message.
func Join[S ~string](names []S) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = string(name)
	}
	return strings.Join(texts, ", ")
}
