package fulltext

import (
	"math"
	"strings"
	"unicode/utf8"
)

// Section is what is ranked. Each field is a Bag.
type Section struct {
	// Heading is its own. Context is the headings above it, and its file's path.
	Heading, Context, Body string
}

// The weights of BM25, at their usual values, and of a heading against one mention in the body.
const (
	saturation    = 1.2
	lengthEffect  = 0.75
	headingWeight = 4
	contextWeight = 1.5
)

// Rank scores each section by BM25, times the share of the terms that it has. It gives 0 for none.
// Rarity is judged among the sections given, so hidden ones cannot show through a score.
func (q Query) Rank(sections []Section) []float64 {
	total := 1
	for _, section := range sections {
		total += len(section.Body)
	}
	count := float64(len(sections))
	average := float64(total) / count
	scores, found := make([]float64, len(sections)), make([]float64, len(sections))
	weights := make([]float64, len(sections))
	for _, term := range q {
		term = " " + term + " "
		holders := 0.0
		for i, section := range sections {
			weights[i] = float64(strings.Count(section.Body, term)) / (1 - lengthEffect + lengthEffect*float64(len(section.Body))/average)
			if strings.Contains(section.Heading, term) {
				weights[i] += headingWeight
			}
			if strings.Contains(section.Context, term) {
				weights[i] += contextWeight
			}
			if weights[i] > 0 {
				holders++
				found[i]++
			}
		}
		rarity := math.Log(1 + (count-holders+0.5)/(holders+0.5))
		for i, weight := range weights {
			scores[i] += rarity * weight / (weight + saturation)
		}
	}
	for i := range scores {
		scores[i] *= found[i] / float64(max(1, len(q)))
	}
	return scores
}

// Excerpt is about size bytes of the text, on one line, from where the most terms stand together.
func (q Query) Excerpt(text string, size int) string {
	text = strings.Join(strings.Fields(text), " ")
	if len(text) <= size {
		return text
	}
	type hit struct {
		at   int
		term string
	}
	var hits []hit
	wanted := map[string]bool{}
	for _, term := range q {
		wanted[term] = true
	}
	for at, term := range Terms(text) {
		if wanted[term] {
			hits = append(hits, hit{at, term})
		}
	}
	lead := size / 5
	start, most := 0, 0
	for i, first := range hits {
		near := map[string]bool{}
		for _, next := range hits[i:] {
			if next.at-first.at > size-2*lead {
				break
			}
			near[next.term] = true
		}
		if len(near) > most {
			start, most = max(0, min(first.at-lead, len(text)-size)), len(near)
		}
	}
	before, after := "", ""
	end := start + size
	if start > 0 {
		before, start = "…", wordBoundary(text, start, lead)
	}
	if end < len(text) {
		after, end = "…", wordBoundary(text, end, lead)
	}
	return before + strings.TrimSpace(text[start:end]) + after
}

// wordBoundary moves back to a space within reach, else to the start of a character.
func wordBoundary(text string, at, reach int) int {
	from := max(0, at-reach)
	if space := strings.LastIndexByte(text[from:at], ' '); space >= 0 {
		return from + space
	}
	for at > 0 && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}
