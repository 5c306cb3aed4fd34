package redact

import (
	"encoding/base64"
	"encoding/hex"
	"html"
	"regexp"
	"strconv"
	"strings"
)

// Text is decoded and searched again, which costs no memory for each encoding of each known value.

// escape is one character as a URL, JSON, Go, a shell or HTML writes it.
var escape = regexp.MustCompile(`%[0-9A-Fa-f]{2}|\\u[0-9A-Fa-f]{4}|\\x[0-9A-Fa-f]{2}|\\.|&#?\w{2,6};|\+`)

// findEscaped searches s with its escapes undone.
func findEscaped(s string, find func(string) []span) []span {
	if !strings.ContainsAny(s, `%\&+`) {
		return nil
	}
	escapes := escape.FindAllStringIndex(s, -1)
	spans := findUnescaped(s, escapes, "+", find)
	if strings.Contains(s, "+") {
		spans = append(spans, findUnescaped(s, escapes, " ", find)...)
	}
	return spans
}

func findUnescaped(s string, escapes [][]int, plus string, find func(string) []span) []span {
	var plain []byte
	// origin has, for each byte of plain, where it began in s.
	var origin []int
	for i := 0; i < len(s); {
		text, next := s[i:i+1], i+1
		if len(escapes) > 0 && escapes[0][0] == i {
			next, escapes = escapes[0][1], escapes[1:]
			text = unescape(s[i:next], plus)
		}
		plain = append(plain, text...)
		for range len(text) {
			origin = append(origin, i)
		}
		i = next
	}
	origin = append(origin, len(s))
	spans := find(string(plain))
	for i, at := range spans {
		spans[i] = span{origin[at.start], origin[at.end]}
	}
	return spans
}

func unescape(escaped, plus string) string {
	switch escaped[0] {
	case '+':
		return plus
	case '&':
		return html.UnescapeString(escaped)
	case '%':
		escaped = `\x` + escaped[1:]
	}
	if text, err := strconv.Unquote(`"` + escaped + `"`); err == nil {
		return text
	}
	return escaped[1:]
}

var standardAlphabet = strings.NewReplacer("-", "+", "_", "/")

// findEncoded returns the runs of base64 or hexadecimal that hold something to find.
func findEncoded(s string, find func(string) []span) []span {
	const shortest = shortestKnownSecret * 4 / 3
	var spans []span
	for i := 0; i < len(s); i++ {
		start := i
		i = runEnd(s, i, isTokenByte)
		if run := s[start:i]; len(run) >= shortest && decodesTo(run, find) {
			spans = append(spans, span{start, runEnd(s, i, oneOf("="))})
		}
	}
	return spans
}

func decodesTo(run string, find func(string) []span) bool {
	if decoded, err := hex.DecodeString(strings.TrimPrefix(run, "0x")); err == nil {
		return len(find(string(decoded))) > 0
	}
	if mixOf(run).upper < 2 {
		return false
	}
	run = standardAlphabet.Replace(run)
	// The encoding may start anywhere in the run, after a path for example.
	for offset := range 4 {
		// A last character that is left over is an error, and the rest is still decoded.
		decoded, _ := base64.RawStdEncoding.DecodeString(run[offset:])
		if len(find(string(decoded))) > 0 {
			return true
		}
	}
	return false
}
