package query

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// clientArguments are what known MCP clients add to every call for their own use: Gemini CLI the
// first, and n8n the rest.
var clientArguments = []string{"wait_for_previous", "toolCallId", "sessionId", "chatInput"}

// n8nArguments are also facets, so they are the client's only beside another that n8n adds.
var n8nArguments = []string{"action", "tool"}

// selectingWords show that an argument was meant to choose, order or page rows, as in labelSelector.
var selectingWords = strings.Fields(`cluster context namespace ns environment env name kind status owner team
	label selector pod container service workload deployment node image field column facet filter where query
	sort order group count offset page max top since until after before dry`)

var wordOfName = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)

// WithoutForeign takes out of a tool's arguments those that the client added, since a model cannot
// correct a call that its client spoils. A name that could be the model's try at one of the known ones,
// or is a facet, stays for the decoder to refuse. The ignored names are those taken out that no known client adds.
func WithoutForeign(raw json.RawMessage, known, facets []string) (ours json.RawMessage, ignored []string) {
	whole := argument(bytes.TrimSpace(raw)).unwrapped()
	if !whole.isObject() || len(raw) > MaxRequestBytes {
		return raw, nil
	}
	members := whole.members()
	fromN8n := slices.ContainsFunc(members, func(m member) bool { return slices.Contains(clientArguments[1:], m.name) })
	var kept Object
	changed := false
	for _, m := range members {
		switch {
		case slices.Contains(clientArguments, m.name), fromN8n && slices.Contains(n8nArguments, m.name):
			changed = true
		case m.value.isAbsent(), slices.Contains(facets, m.name), couldMean(m.name, known):
			kept.Set(m.name, json.RawMessage(m.value))
		default:
			changed, ignored = true, append(ignored, Clip(m.name))
		}
	}
	if !changed {
		return raw, nil
	}
	return kept.JSON(), ignored
}

func couldMean(name string, known []string) bool {
	letters := func(word string) []rune { return slices.Sorted(slices.Values([]rune(strings.ToLower(word)))) }
	isSwapped := func(ours string) bool { return len(ours) == len(name) && slices.Equal(letters(ours), letters(name)) }
	isSelecting := func(word string) bool {
		word = strings.ToLower(word)
		return slices.Contains(selectingWords, word) || slices.Contains(selectingWords, strings.TrimSuffix(word, "s"))
	}
	return len(Nearest(name, known)) > 0 || slices.ContainsFunc(known, isSwapped) ||
		slices.ContainsFunc(wordOfName.FindAllString(name, -1), isSelecting)
}
