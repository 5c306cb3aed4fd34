// Package fulltext ranks sections of documents for a search, and picks the excerpt that shows why.
package fulltext

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const maxWordBytes = 40

var (
	// Chinese and Japanese have no spaces, so each of their characters is a word.
	wordShape = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]|[^\P{L}\p{Han}\p{Hiragana}\p{Katakana}](?:[^\P{L}\p{Han}\p{Hiragana}\p{Katakana}]|[\p{M}\p{N}])*|\p{N}+`)
	stopWords = strings.Fields("a an and are as at be by can do does for from how i if in is it my of on or our out should that the this to we what when where which why with you")
)

// Terms yields the terms of a text with their offsets. A word such as OOMKilled yields itself and
// its parts, so that "oom" and "oomkilled" both find it.
func Terms(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for _, at := range wordShape.FindAllStringIndex(text, -1) {
			for _, word := range withParts(text[at[0]:at[1]]) {
				word = strings.ToLower(word)
				if _, stop := slices.BinarySearch(stopWords, word); !stop && len(word) <= maxWordBytes && !yield(at[0], stem(word)) {
					return
				}
			}
		}
	}
}

func withParts(word string) []string {
	words, runes, start := []string{word}, []rune(word), 0
	for i := 1; i < len(runes); i++ {
		// The s of "APIs" starts no new part.
		startsWord := i+2 < len(runes) && unicode.IsLower(runes[i+1])
		if unicode.IsUpper(runes[i]) && (unicode.IsLower(runes[i-1]) || startsWord) {
			words, start = append(words, string(runes[start:i])), i
		}
	}
	if start > 0 {
		words = append(words, string(runes[start:]))
	}
	return words
}

// stem cuts the commonest English endings, so that restart, restarts and restarting are one term.
func stem(word string) string {
	const shortest = 3
	cut := func(suffix, replacement string) bool {
		rest, ok := strings.CutSuffix(word, suffix)
		if ok = ok && len(rest) >= shortest; ok {
			word = rest + replacement
		}
		return ok
	}
	if !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us") && !cut("ies", "y") {
		cut("s", "")
	}
	if cut("ied", "y") || cut("ing", "") || cut("ed", "") {
		if last := len(word) - 1; word[last] == word[last-1] && strings.IndexByte("bgmnpt", word[last]) >= 0 {
			word = word[:last]
		}
		return word
	}
	cut("e", "")
	return word
}

var outOfMemory = regexp.MustCompile(`(?i)out.of.memory`)

// withAcronym lets the one failure that people as often spell out as not be found either way.
func withAcronym(text string) string { return outOfMemory.ReplaceAllString(text, "memory oom") }

// Bag is a text's terms with a space around each, which is the form that Rank searches.
func Bag(text string) string {
	var bag strings.Builder
	for _, term := range Terms(withAcronym(text)) {
		bag.WriteString(" " + term + " ")
	}
	return bag.String()
}

// Query is the distinct terms of a search.
type Query []string

// Parse reads a search.
func Parse(search string) Query {
	var query Query
	for _, term := range Terms(withAcronym(search)) {
		if !slices.Contains(query, term) {
			query = append(query, term)
		}
	}
	return query
}
