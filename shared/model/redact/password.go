package redact

import (
	"regexp"
	"slices"
	"strings"
)

// No list of syntaxes is complete, so a word is also masked for being spelled as passwords are.

// technicalTerm is what gives a class, a field or a reason a digit.
var technicalTerm = regexp.MustCompile(`(?i:oauth|http|ipv|sha|utf|tls|ssl|pkcs|aes|rsa|saml|argon|mysql|jackson)-?\d+|(?i:base|int|float|win)(?:8|16|32|64)|` +
	`(?i:x509|md5|ec2|route53|ed25519|k[038]s|log4j2?|slf4j|neo4j|r2dbc|i18n|auth0|e2e|p2p|b2[bc])|[SHLVPv]\d+(?:alpha\d|beta\d)?(?:[A-Z]|$)|\d+(?:[KMGT]i?B?|ms|s|m|h)$|\d+T\d+`)

// loginWords make a text one about credentials, as secret names do.
var loginWords = strings.Fields("login logon authenticate authentication authenticating auth")

// codeWords end the names of classes.
var codeWords = strings.Fields("client connector manager converter factory filter handler service config configuration controller request response")

func namesCode(word string) bool {
	return describesSecret(word) || word != strings.ToLower(word) && slices.Contains(codeWords, lastWord(word))
}

// findPasswords finds words that are unmistakably passwords, and likely ones that are near talk of credentials.
func findPasswords(s string) []span {
	const shortest, shortestRandom, longest, reach = 8, 12, 64, 160
	isGap := oneOf(" \t\n\"'`\\,;:=()[]{}<>|/")
	var spans []span
	var word, previous string
	for i := 0; i < len(s); {
		start := runEnd(s, i, isGap)
		i = runEnd(s, start, func(c byte) bool { return !isGap(c) })
		previous, word = word, strings.Trim(s[start:i], ".*")
		if len(word) < shortest || len(word) > longest || !mixesClasses(word) || oneOf("=(")(byteAt(s, i)) {
			continue
		}
		start += strings.Index(s[start:i], word)
		at, inPath := span{start, start + len(word)}, byteAt(s, start-1) == '/' || byteAt(s, i) == '/'
		switch {
		case strings.Contains(word, "."), namesCode(word), beforeIdentifier.MatchString(s[max(0, start-24):start]):
		case strings.ContainsAny(word, "!^*") || strings.Contains(word, "#") && !inPath && strings.ContainsAny(word, "$@%&"):
			spans = append(spans, at)
		case !inPath && len(word) >= shortestRandom && longestRun(word) == len(word) && mixOf(word).bothCases() && mixOf(word).choppy():
			spans = append(spans, at)
		case !inPath && !strings.Contains(word, "%") && !slices.Contains(subjects, previous) && speaksOfCredentials(s[max(0, start-reach):start], s[i:min(len(s), i+reach)]):
			spans = append(spans, at)
		}
	}
	return spans
}

// mixesClasses reports whether a word has both letter cases, and a digit that no technical term explains.
func mixesClasses(word string) bool {
	const digits = "0123456789"
	if !strings.ContainsAny(word, digits) || word == strings.ToLower(word) || word == strings.ToUpper(word) {
		return false
	}
	return strings.ContainsAny(technicalTerm.ReplaceAllString(word, ""), digits)
}

func speaksOfCredentials(texts ...string) bool {
	for _, text := range texts {
		for word := range runs(text) {
			if SecretName(word) || slices.Contains(loginWords, strings.ToLower(word)) {
				return true
			}
		}
	}
	return false
}
