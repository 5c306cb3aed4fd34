// Package redact decides what text and which values may leave a cluster or a repository.
//
// Records are built from an allow-list, so this is the second guard. A Gate takes every string of
// a record through it. Text finds secrets by their name (assignment.go), their syntax (shapes.go)
// and their spelling (token.go, password.go), and Known by their value.
package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Mask stands where a secret was.
const Mask = "[redacted]"

const (
	ellipsis = "…"
	// lookahead is how far past the cut Text reads, so that a secret across the cut is still known.
	lookahead = 4096
)

// span is where a secret lies in a text.
type span struct{ start, end int }

// Text returns s as valid UTF-8 of at most limit bytes, with secrets masked and no control
// characters but newline and tab.
func Text(s string, limit int) string {
	if len(s) > limit+lookahead {
		s = s[:limit+lookahead]
		// Masks can shorten the text enough to bring its cut end, maybe half a token, into view.
		if space := strings.LastIndexAny(s[limit:], " \n"); space >= 0 {
			s = s[:limit+space]
		}
		s += ellipsis
	}
	s = printable(s)
	return truncate(mask(s, find(s)), limit)
}

// HoldsSecret reports whether Text would mask a part of s.
func HoldsSecret(s string) bool {
	s = printable(s)
	return mask(s, find(s)) != s
}

func find(s string) []span {
	spans := slices.Concat(findAssignments(s), findShapes(s, credentialShapes), findShapes(s, quotationShapes), findTokens(s, !isLink(s)))
	if !isLink(s) {
		spans = append(spans, findPasswords(s)...)
	}
	if strings.Contains(s, "%3") || strings.Contains(s, "&quot;") || strings.Contains(s, "&#") {
		spans = append(spans, findEscaped(s, func(plain string) []span {
			return append(findAssignments(plain), findShapes(plain, credentialShapes)...)
		})...)
	}
	return spans
}

// isLink reports whether s is one URL. A link to a document or a dashboard is useless without the random id in it.
func isLink(s string) bool {
	return (strings.HasPrefix(s, "https://") || strings.HasPrefix(s, "http://")) && !strings.ContainsAny(s, " \n")
}

// mask replaces the spans, which may overlap. What is masked already stays as it is.
func mask(s string, spans []span) string {
	spans = slices.DeleteFunc(spans, func(at span) bool { return at.end <= at.start || isMasked(s[at.start:]) })
	if len(spans) == 0 {
		return s
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var masked strings.Builder
	done := 0
	for i, at := range spans {
		if i == 0 || at.start > done {
			masked.WriteString(s[done:at.start] + Mask)
		}
		done = max(done, at.end)
	}
	return masked.String() + s[done:]
}

// isMasked reports whether s starts with a mask, or is what a cut has left of one.
func isMasked(s string) bool {
	kept, cut := strings.CutSuffix(s, ellipsis)
	return strings.HasPrefix(s, Mask) || cut && strings.HasPrefix(Mask, kept)
}

// terminalEscape is a colour or another control sequence, as it is or as JSON and Go quote it.
var terminalEscape = regexp.MustCompile(`(?:\x1b|\\u001[bB]|\\x1[bB]|\\033)(?:\[[0-9;?]*[A-Za-z]|\(B)`)

func printable(s string) string {
	if strings.ContainsAny(s, "\x1b\\") {
		s = terminalEscape.ReplaceAllString(s, "")
	}
	return strings.Map(func(r rune) rune {
		const firstTag, lastTag = 0xE0000, 0xE007F // invisible to people, legible to models
		if r >= ' ' && r <= '~' || r == '\n' || r == '\t' {
			return r
		}
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r >= firstTag && r <= lastTag {
			return -1
		}
		return r
	}, s)
}

func truncate(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	if limit < len(ellipsis) {
		return ""
	}
	return strings.ToValidUTF8(s[:limit-len(ellipsis)], "") + ellipsis
}
