package redact

import (
	"regexp"
	"slices"
	"strings"
)

// What follows a secret name is masked unless there is a reason to think it something else.

var (
	placeholder = regexp.MustCompile(`^\\*["'` + "`" + `]?(?:\$[A-Z_][A-Z0-9_]*|\$\{[\w.]+\}|\$\(\w+\)|\$\([a-z]+(?: .*)?|\$?\{\{.*|\{[a-z_]+\}|<[A-Za-z_ -]+>|\*{3,}|%[sv]|\.\.\.|…)\\*["'` + "`" + `]?$`)
	filePath    = regexp.MustCompile(`^(?:\.{0,2}(?:/[a-z0-9._-]+)+/?|[a-z0-9-]+/[a-z0-9.-]+)$`)
	plainWord   = regexp.MustCompile(`^(?:[A-Za-z][a-z']*(?:[_/-][a-z]+)?|(?:[A-Z][a-z]+)+|[A-Z]{2,7}|\d{1,3}|[a-z]+\d{1,3}:|base64(?:-[a-z]+)?)[.,:;]?$`)
	count       = regexp.MustCompile(`^\d{1,4}$`)
	portOrTag   = regexp.MustCompile(`^(?:v?\d{1,5}(?:\.\d+)*|latest)(?:$|[^\w])`)
)

// longestJudged is longer than any name, path or word. A longer value is masked unread.
const longestJudged = 512

// switches say whether there is a secret, and are none.
var switches = strings.Fields("true false yes no on off enabled disabled null nil <nil> none undefined (hidden) (changed) (unset)")

// complaints begin what an error says about a secret.
var complaints = strings.Fields(`a an the is was has must should cannot can could does did not no required missing empty invalid incorrect
	wrong expired failed failure error unable unexpected unknown unauthorized forbidden denied permission too bad eof timeout context
	value field authentication ok set unset unbound parameter expected got parse terminal read open`)

// afterFlag go on with a sentence about a flag.
var afterFlag = strings.Fields("and or to is flag option must requires with")

func isSwitch(value string) bool {
	return value == "" || slices.Contains(switches, strings.ToLower(value))
}

// isPlaceholder reports whether a value only refers to a secret, as $TOKEN and <password> do.
func isPlaceholder(value string) bool {
	const longest = 200
	return len(value) < longest && strings.ContainsAny(value, "${<*%.…") && placeholder.MatchString(value)
}

// isSecret weighs the name, the separator and the value.
func (a *assignment) isSecret() bool {
	value := strings.Trim(a.text[a.value.start:a.value.end], "\\\"'`")
	bare := strings.TrimRight(value, ".:")
	if len(value) > longestJudged {
		return true
	}
	switch {
	case isSwitch(bare), isPlaceholder(value), strings.HasPrefix(value, "//"):
		return false
	case a.grade != password && a.name == strings.ToLower(a.name) && strings.HasSuffix(a.name, "s") && count.MatchString(bare):
		return false // used: secrets=50
	case describesSecret(a.name), a.before == '/' && a.separator != assigns:
		return a.separator != adjoins && a.separator != tightColon && looksGenerated(value) && !strings.ContainsAny(value, "/:")
	case filePath.MatchString(bare) && longestRun(bare) < longRun && (a.grade != password || bare[0] == '/'):
		return false
	}
	// Alone, "key" is as often that of a map, a label or a taint.
	generic := strings.EqualFold(a.name, "key") && a.before != '?' && a.before != '&' || slices.Contains([]string{"keys", "topologyKey", "webhook"}, a.name)
	switch {
	case generic && a.separator != adjoins:
		return looksGenerated(value)
	case a.separator == assigns:
		return a.name[0] != '-' || !slices.Contains(afterFlag, bare)
	case a.separator == colon:
		return a.quoted || !a.isProse(value)
	case a.separator == tightColon:
		return a.quoted || !portOrTag.MatchString(value) && (a.grade == password || a.before != ':' && a.isField() || looksGenerated(value) && !strings.Contains(value, ":"))
	case a.isField() && !a.quoted && strings.HasSuffix(a.between, "  ") && len(bare) >= shortestEmbedded && !plainWord.MatchString(bare):
		return true // a column of a table
	case a.isField() && a.quoted && strings.Contains(a.text[max(0, a.value.start-len(a.name)-8):a.value.start], "(") && !SecretName(value):
		return true // define('AUTH_SALT', '…')
	case gradeName(lastWord(a.name)) == notSecret, strings.Contains(value, "://"), strings.Contains(value, "="+Mask):
		return false
	case strings.ContainsAny(a.between, "|\n") && a.grade == credential:
		return len(bare) >= shortestKnownSecret && strings.ContainsAny(bare, "0123456789") && !strings.HasSuffix(value, ":")
	case a.grade == password:
		return a.quoted && isQuote(a.text[a.value.end-1]) && a.before != '"' && a.before != '\'' ||
			len(bare) >= shortestKnownSecret && !plainWord.MatchString(bare) && !strings.ContainsAny(bare, "=(") && !isVariable(bare)
	}
	return looksGenerated(value) && !strings.ContainsAny(bare, ":(") && !beforeIdentifier.MatchString(a.name+" ")
}

// isField reports whether the name is written as a field or a variable is, and not as a host or an image.
func (a *assignment) isField() bool {
	return a.name != strings.ToLower(a.name) || strings.Contains(a.name, "_") || a.grade == credential && secretAlone(a.name)
}

func secretAlone(name string) bool { return name == "token" || name == "secret" || name == "apikey" }

func isVariable(s string) bool {
	return strings.Contains(s, "_") && runEnd(s, 0, func(c byte) bool { return isUpper(c) || c == '_' }) == len(s)
}

// isProse passes "failed to fetch token: unexpected status", which assigns nothing.
func (a *assignment) isProse(value string) bool {
	first, _, _ := strings.Cut(value, " ")
	if !plainWord.MatchString(first) {
		// A host or a pod may have a secret word in its name.
		return a.grade != password && !a.isField() && gradeName(lastWord(a.name)) == notSecret && !looksGenerated(value)
	}
	opening, _, _ := strings.Cut(strings.ToLower(strings.TrimRight(first, ".,:;")), "_")
	if slices.Contains(complaints, opening) || strings.HasSuffix(first, ":") {
		return true
	}
	after := a.text[a.value.start+len(first):]
	goesOn := byteAt(after, 0) == ' ' && byteAt(after, 1) != '#'
	return a.grade != password && (goesOn && !isVariable(a.name) || !a.startsLine && !a.isField())
}

// subjects are the words of a sentence after which a name comes, and not a secret.
var subjects = strings.Fields(`user username account role node host pod container namespace in on at from of for id name algorithm
	secret configmap service deployment job cluster database bucket volume group vault image`)

// wordAndNumber is how people spell a password in lower case. A pod's ordinal is shorter, and its suffix is mixed.
var wordAndNumber = regexp.MustCompile(`^[a-z]{4,}(?:[-_][a-z]+)*[-_]?\d{2,}$`)

// couldBe reports whether a word near the name is spelled as people spell passwords.
func (a *assignment) couldBe(word string) bool {
	if wordAndNumber.MatchString(word) {
		// Machines are numbered as in worker-01.
		return !technicalTerm.MatchString(word) && (a.grade == password || word[len(word)-len("-01")] != '-')
	}
	return isOddWord(word) && (mixesClasses(word) || word == strings.ToLower(word) && longestRun(word) == len(word))
}

// nearby finds what looks like a password among the next words of a sentence about one.
func (a *assignment) nearby(i int) (spans []span) {
	const reach, longestGap = 7, 64
	if gradeName(lastWord(a.name)) == notSecret && (!isVariable(a.name) || describesSecret(a.name)) || a.before == '/' {
		return nil
	}
	s, previous := a.text, ""
	// A Secret's name or a map's key follows these.
	namesFollow := a.grade == ambiguous && !a.isField() && !strings.Contains(a.name, "-") || strings.EqualFold(strings.TrimSuffix(a.name, "s"), "secret")
	isGap := oneOf(" \t\n\"'`\\,;:=()[]{}<>|")
	for range reach {
		start := runEnd(s, i, isGap)
		if start-i > longestGap {
			break
		}
		i = runEnd(s, start, func(c byte) bool { return !isGap(c) })
		word := strings.TrimRight(s[start:i], ".")
		if start == i || word == "redacted" {
			break
		}
		isOdd := looksGenerated(word) && !isHash(word) || (!namesFollow || previous == "" && byteAt(s, start-1) == '(') && a.couldBe(word)
		isAddress := strings.ContainsAny(word, "/.") || strings.HasPrefix(word, "0x")
		inOtherField := byteAt(s, start-1) == '=' || oneOf("=:(")(byteAt(s, i))
		if isOdd && !isAddress && !inOtherField && !namesCode(word) && !slices.Contains(subjects, strings.ToLower(previous)) && !beforeIdentifier.MatchString(previous+" ") {
			spans = append(spans, span{start, start + len(word)})
		}
		previous = word
	}
	return spans
}
