package redact

import (
	"regexp"
	"strings"
)

// separator is what stands between a name and its value.
type separator int

const (
	// assigns is an equals sign, a flag's space, a quoted key's colon or an XML tag: a value follows for sure.
	assigns separator = iota
	// colon, with a space after it, is YAML or a header, but also how errors are wrapped.
	colon
	// adjoins is a space, a comma, a table's bar, or words such as "is".
	adjoins
	// tightColon is how Go prints a struct, but also a port, an image's tag or a part of an ARN.
	tightColon
)

// assignment is a secret name in free text, and what follows it.
type assignment struct {
	text string
	name string
	// before is the byte before the name.
	before     byte
	startsLine bool
	grade      sensitivity
	separator  separator
	// between is the separator as it was written.
	between string
	value   span
	quoted  bool
}

var (
	// afterName has a group for each separator, in their order. Quotes, brackets and Markdown may close the name first.
	afterName = regexp.MustCompile("^(?:" +
		`((?:\\*["']\]?|[\]*` + "`" + `]*)[ \t]*(?:=>|:=|->|=)[ \t]*|\\*["'][ \t]*:\s*|\\*["']?>(?:<!\[CDATA\[)?|"\n\n)` +
		`|([\]*` + "`" + `]*[ \t]*:[*` + "`" + `]*[ \t]+(?:[|>][+-]?\n[ \t]+)?|：|\.{4,}:? *|(?: is \w+)? (?:for|of) (?:\S+ ){0,2}\S+: )` +
		`|(\\*["'],\s*|,|\(|[*` + "`" + `]*[ \t]*\|[ \t]*|:[ \t]*\n\s*|(?: (?:for|of) (?:\S+ ){0,2}?\S+)? (?:(?:is |was )?(?:set |changed |reset )?to|is|was):? +|[ \t]+)` +
		`|(:))`)
	// beforeValue is what wraps a value without being part of it.
	beforeValue = regexp.MustCompile(`^(?:\*\*|(?:\\*["'\[]+)?(?i:basic|bearer|token|negotiate|apikey|splunk|ssws) +|(?:!!?|&)[a-z]+ |Some\(|string\(\d+\) |&?[sS]tr(?:ing)? (?:= )?|<<|\[\]string\{)`)
	// newValue follows the old one in a plan or a diff.
	newValue = regexp.MustCompile(`^ (?:->|=>|→) (` + quotedValue + `|\S+)`)
	// listItem is a line of a YAML list that holds one word.
	listItem = regexp.MustCompile(`^:?[ \t]*\n[ \t]*- +(\S+)[ \t]*(?m:$)`)
	// nextField ends an unquoted value in a query, a connection string or a list.
	nextField = regexp.MustCompile(`[&;,][A-Za-z][\w. ]{0,30}=[^=\s]|,\\*"|</|\\n|\]\]>|\\*["'](?:[\s,:)}\]]|$)`)
)

// findAssignments finds the values that follow secret names.
func findAssignments(s string) []span {
	// pairReach is how far back a field such as input_value looks for the name that it belongs to.
	const pairReach = 120
	var spans []span
	var previous string
	var lastSecret span
	for i := 0; i < len(s); {
		if !isNameByte(s[i]) {
			i++
			continue
		}
		at := span{i, runEnd(s, i, isNameByte)}
		if leader := strings.Index(s[at.start:at.end], "...."); leader > 0 {
			at.end = at.start + leader // password......value
		}
		i = at.end
		name := s[at.start:at.end]
		// In a pair such as <add key="Password" value="…"/>, the value's name came before.
		paired := len(name) >= len("value") && strings.EqualFold(name[len(name)-len("value"):], "value") && !SecretName(name)
		switch {
		case paired && len(name) > len("value") && lastSecret.end > 0 && at.start-lastSecret.end < pairReach:
			name = s[lastSecret.start:lastSecret.end]
		case paired:
			name = previous
		case byteAt(s, at.start-1) != '/':
			previous = name
		}
		grade := gradeName(name)
		if grade == notSecret {
			continue
		}
		if !paired {
			lastSecret = at
		}
		a := assignment{text: s, name: name, grade: grade, before: byteAt(s, at.start-1)}
		if a.before == '/' && byteAt(s, at.start-2) <= ' ' {
			a.before = ' ' // A Windows flag, and no path.
		}
		indent := runStart(s, at.start, oneOf(" \t-*"))
		a.startsLine = indent == 0 || s[indent-1] == '\n'
		spans = append(spans, a.listed(at.end)...)
		if a.read(at.end, paired) && a.isSecret() {
			spans, i = append(spans, a.value), max(i, a.value.end)
			if next := newValue.FindStringSubmatchIndex(s[i:min(len(s), i+pairReach)]); next != nil {
				spans = append(spans, span{i + next[2], i + next[3]})
			}
		} else {
			spans = append(spans, a.nearby(at.end)...)
		}
	}
	return spans
}

// listed finds the items of a YAML list under the name.
func (a *assignment) listed(i int) (items []span) {
	if !a.startsLine || byteAt(a.text, i) != ':' || describesSecret(a.name) || a.grade == ambiguous && !a.isField() {
		return nil
	}
	for {
		item := listItem.FindStringSubmatchIndex(a.text[i:])
		if item == nil {
			return items
		}
		if value := a.text[i+item[2] : i+item[3]]; !plainWord.MatchString(value) && !isPlaceholder(value) && !filePath.MatchString(value) {
			items = append(items, span{i + item[2], i + item[3]})
		}
		i += item[1]
	}
}

// read finds the separator and the value after the name.
func (a *assignment) read(i int, paired bool) bool {
	const longestSeparator = 120
	s := a.text
	match := afterName.FindStringSubmatchIndex(s[i:min(len(s), i+longestSeparator)])
	if match == nil {
		return false
	}
	for match[2+2*a.separator] < 0 {
		a.separator++
	}
	between := s[i : i+match[1]]
	a.between, i = between, i+match[1]
	switch isFlag := a.name[0] == '-' && strings.Trim(between, " \t,\\\"'") == ""; {
	case isFlag && byteAt(s, runEnd(s, i, oneOf(`\"'`))) == '-':
		return false
	case isFlag, paired && a.separator != adjoins:
		a.separator = assigns
	case a.separator == assigns && strings.HasSuffix(between, ": ") && isLetter(byteAt(s, i)) && !isQuote(byteAt(s, i+1)):
		a.separator = colon // secret "db-password": not found
	case between == "= " && byteAt(s, runEnd(s, i, isNameByte)) == '=':
		return false // password= user=app
	}
	if wrapper := beforeValue.FindString(s[i:min(len(s), i+longestSeparator)]); wrapper != "" && a.separator != adjoins {
		if i += len(wrapper); strings.HasSuffix(wrapper, " ") {
			a.separator = colon
		}
	}
	start := i
	if c := byteAt(s, i); (c == 'b' || c == 'u') && isQuote(byteAt(s, i+1)) {
		i++ // Python's bytes
	}
	a.value = span{start, a.valueEnd(i)}
	return a.value.end > i && !isMasked(s[i:])
}

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

func (a *assignment) valueEnd(i int) int {
	// These keep the work linear in a text that is one long line. After a mere space or comma, a value must be short.
	longestValue, longestField := 8<<10, 256
	if a.separator == adjoins {
		longestValue = 100
	}
	between, rest := a.between, a.text[i:min(len(a.text), i+longestValue)]
	line, _, _ := strings.Cut(rest, "\n")
	if escapes := runEnd(rest, 0, oneOf(`\`)); isQuote(byteAt(rest, escapes)) {
		a.quoted = true
		return i + closingQuote(line, rest[:escapes+1])
	}
	switch opens := byteAt(rest, 0); {
	case (opens == '[' || opens == '{') && isQuote(byteAt(rest, runEnd(rest, 1, oneOf(` \`)))):
		a.quoted = true
		return i + min(len(line), len(strings.SplitAfterN(line, string(opens+2), 2)[0])) // ] and } are two on from [ and {
	case strings.HasSuffix(between, ">") && !strings.HasSuffix(between, "=>") && !strings.HasSuffix(between, "->"):
		return i + max(0, strings.Index(line, "</"))
	case strings.EqualFold(lastWord(a.name), "cookie") && a.separator == colon:
		return i + runEnd(line, 0, func(c byte) bool { return !isQuote(c) })
	}
	end := runEnd(line, 0, func(c byte) bool { return c != ' ' && c != '\t' })
	if a.before == '?' || a.before == '&' {
		end = runEnd(line[:end], 0, func(c byte) bool { return c != '&' && !isQuote(c) })
	}
	if next := nextField.FindStringIndex(line[:min(len(line), end+16, longestField)]); next != nil && next[0] < end {
		end = next[0]
	}
	if isPlaceholder(line[:end]) || byteAt(line, 0) == '<' && isPlaceholder(line[:strings.IndexByte(line, '>')+1]) {
		return i
	}
	// A shell's trace puts quotes around an assignment that has spaces.
	if closing := strings.IndexByte(line, '\''); a.before == '\'' && between == "=" && closing > end && !strings.Contains(line[end:closing], "=") {
		end = closing
	}
	// A line of YAML or of a header holds one value, spaces and all.
	if a.startsLine && a.separator == colon && a.grade == password && len(a.text) > len(line)+len(between)+len(a.name) && !strings.ContainsAny(line[end:], ":=(") {
		end = len(line)
	}
	return i + len(strings.TrimRight(line[:end], ",;)}]`* "))
}

// closingQuote returns the length of the quoted string that line starts with, or all of a line that was cut.
func closingQuote(line, quote string) int {
	for i := len(quote); i < len(line); i++ {
		if strings.HasPrefix(line[i:], quote) {
			return i + len(quote)
		}
		if line[i] == '\\' && len(quote) == 1 {
			i++
		}
	}
	return len(line)
}
