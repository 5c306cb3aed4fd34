package redact

import (
	"slices"
	"strings"
)

// sensitivity grades a secret name. Every grade hides a setting or a label. In free text, where
// "key" and "token" are ordinary words too, a lower grade needs more evidence that a value follows.
type sensitivity int

const (
	notSecret sensitivity = iota
	// ambiguous names are as often those of services, files and fields.
	ambiguous
	credential
	password
)

// These two tables are the one definition of a secret name.
var (
	// secretParts count anywhere in a name, whatever its separators. The highest grades come first.
	secretParts = []struct {
		part  string
		grade sensitivity
	}{
		{"passw", password}, {"passphrase", password}, {"passcode", password}, {"contrase", password}, {"kennwort", password},
		{"secret", credential}, {"token", credential}, {"credential", credential}, {"apikey", credential}, {"accesskey", credential},
		{"privatekey", credential}, {"signature", credential}, {"bearer", credential}, {"authorization", credential},
		{"connectionstring", credential}, {"connstr", credential}, {"cookie", credential}, {"sessionid", credential}, {"mnemonic", credential},
		{"webhook", ambiguous}, {"keystore", ambiguous},
	}
	// secretWords count as a whole word of a name.
	secretWords = map[string]sensitivity{
		"pass": password, "pwd": password, "pw": password, "masterauth": password,
		"pin": credential, "otp": credential, "totp": credential, "pat": credential, "psk": credential, "cred": credential, "creds": credential,
		"dsn": credential, "salt": credential, "pepper": credential, "jwt": credential, "hmac": credential, "cvv": credential, "sig": credential,
		"key": ambiguous, "keys": ambiguous, "auth": ambiguous, "seed": ambiguous, "cert": ambiguous, "private": ambiguous, "license": ambiguous,
	}
)

// qualifiers end a name that tells of a secret without holding it, as in secretName and TokenError.
var qualifiers = strings.Fields(`name names namespace file path dir arn ref type kind class ttl timeout expiry length size count
	mode method provider policy algorithm version issuer audience endpoint url uri host port addr address enabled required status
	error exception warning failed found denied expired missing`)

// SecretName reports whether a variable, flag, key or label is named as secrets are.
func SecretName(name string) bool { return gradeName(name) != notSecret }

func gradeName(name string) sensitivity {
	grade := notSecret
	joined := make([]byte, 0, 64)
	for word := range words(name) {
		start := len(joined)
		for i := range len(word) {
			joined = append(joined, word[i]|0x20)
		}
		grade = max(grade, gradeWord(string(joined[start:])))
	}
	for _, secret := range secretParts {
		if secret.grade > grade && strings.Contains(string(joined), secret.part) {
			return secret.grade
		}
	}
	return grade
}

func gradeWord(word string) sensitivity {
	switch grade := secretWords[word]; {
	case grade != notSecret:
		return grade
	case strings.HasSuffix(word, "pass"), strings.HasSuffix(word, "pwd"), len(word) > len("xxpw") && strings.HasSuffix(word, "pw"):
		return password
	case strings.HasSuffix(word, "key"):
		return ambiguous
	}
	return notSecret
}

// words yields the runs of letters of a name in snake, kebab, dotted or camel case.
func words(name string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for i := 0; i < len(name); {
			start := i
			for i++; isLetter(name[start]) && i < len(name) && isLetter(name[i]) && (!isUpper(name[i]) || isUpper(name[i-1])); {
				i++
			}
			if isLetter(name[start]) && !yield(name[start:i]) {
				return
			}
		}
	}
}

func lastWord(name string) (last string) {
	for word := range words(name) {
		last = word
	}
	return strings.ToLower(last)
}

func describesSecret(name string) bool { return slices.Contains(qualifiers, lastWord(name)) }

func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isLetter(c byte) bool       { return isUpper(c) || isLower(c) }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
func isNameByte(c byte) bool     { return isAlphanumeric(c) || c == '_' || c == '-' || c == '.' }

// byteAt is 0 outside s.
func byteAt(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

// runEnd returns where the bytes from i on stop belonging.
func runEnd(s string, i int, belongs func(byte) bool) int {
	for i < len(s) && belongs(s[i]) {
		i++
	}
	return i
}

// runStart returns where the bytes before i begin to belong.
func runStart(s string, i int, belongs func(byte) bool) int {
	for i > 0 && belongs(s[i-1]) {
		i--
	}
	return i
}

func oneOf(set string) func(byte) bool {
	return func(c byte) bool { return strings.IndexByte(set, c) >= 0 }
}
