package redact

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxSearched is how much of a value is searched for the secrets inside it. Larger files are dashboards and bundles.
const maxSearched = 64 << 10

// Embedded returns the secrets inside a value that is no secret as a whole: the password of a URL,
// or what a file of settings has under secret names.
func Embedded(value string) []string {
	if len(value) <= shortestKnownSecret || !strings.ContainsAny(value, ":=> ") {
		return nil
	}
	value = value[:min(len(value), maxSearched)]
	var secrets []string
	for _, at := range slices.Concat(findAssignments(value), findShapes(value, credentialShapes)) {
		secret := value[at.start:at.end]
		if unquoted, err := strconv.Unquote(secret); err == nil {
			secret = unquoted
		}
		secret = strings.Trim(secret, `"'`)
		if byteAt(value, at.end) == '@' && byteAt(value, at.start-1) == '/' {
			// A user's name is no secret, unless it stands alone, as a token does.
			secret = secret[strings.IndexByte(secret, ':')+1:]
		}
		secrets = append(secrets, secret)
		if unescaped, err := url.PathUnescape(secret); err == nil && unescaped != secret {
			secrets = append(secrets, unescaped)
		}
		if decoded, err := base64.StdEncoding.DecodeString(secret); err == nil && utf8.Valid(decoded) {
			secrets = append(secrets, string(decoded))
			secrets = append(secrets, lastFields(string(decoded))...)
		}
	}
	return secrets
}

var (
	pemBlock = regexp.MustCompile(`(?s)-----BEGIN .*?(?:-----END [A-Z ]*-----|$)`)
	// loginLine is user:password, or a line of .pgpass.
	loginLine = regexp.MustCompile(`(?m)^(?:[^\s:]+:[\d*]+:[^\s:]+:)?[\w.@*-]+:([^\s/]\S*)\r?$`)
)

// partsOf returns what a message may quote from inside a secret value. Hosts and the names of
// users and databases are not among it.
func partsOf(value string) []string {
	value = value[:min(len(value), maxSearched)]
	if strings.Contains(value, "-----BEGIN ") {
		// Certificates are public, and the lines of a key are masked for their randomness.
		value = pemBlock.ReplaceAllString(value, "")
	}
	if !utf8.ValidString(value) {
		return nil
	}
	parts := slices.Concat(Embedded(value), lastFields(value))
	// Text masks an unquoted value up to its first space, and would leave the rest of a passphrase.
	if _, rest, spaced := strings.Cut(value, " "); spaced && len(parts) == 0 && !strings.Contains(value, "\n") {
		parts = append(parts, rest)
	}
	for field := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"',;=:<>/?", r) }) {
		if len(field) < len(value) && isOddWord(field) {
			parts = append(parts, field)
		}
	}
	return parts
}

func lastFields(value string) []string {
	if !strings.Contains(value, ":") {
		return nil
	}
	var fields []string
	for _, match := range loginLine.FindAllStringSubmatch(value, MaxFingerprints) {
		fields = append(fields, match[1])
	}
	return fields
}

// isOddWord reports whether a field of a secret file could be a password, with no name to say so.
func isOddWord(field string) bool {
	const shortest = 8
	if len(field) < shortest || strings.Count(field, ".") >= 2 || strings.Contains(field, "@") && strings.Contains(field, ".") {
		return false
	}
	for run := range runs(field) {
		if m := mixOf(run); m.length() >= shortestKnownSecret && m.digits > 0 && m.digits < m.length() {
			return true
		}
	}
	return looksGenerated(field)
}
